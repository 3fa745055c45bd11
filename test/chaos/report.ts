// A report of 8 sections and 200 findings, which must come through the faults whole.
import { findingIn, questionOf, submit, textOf, turnOf, use } from "../fakes/scripts.ts";

const [SECTIONS, HALLS_PER_SECTION] = [8, 5];
const GOODS = ["crates", "barrels", "pallets", "sacks", "drums"];
const FINDINGS = SECTIONS * HALLS_PER_SECTION * GOODS.length;
const TENANT = "reporter";
/** The product's default. */
const REPORT_USD = 3;

function hallsOf(site) {
  return Array.from({ length: SECTIONS * HALLS_PER_SECTION }, (_, number) => {
    const hall = `hall${number} of site${site}`;
    return {
      question: `What is stored in ${hall}?`,
      truths: GOODS.map((goods, kind) => ({
        sentence: `Inside, ${hall} stores ${100 + 10 * number + kind} ${goods}.`,
        // Reworded, so that only the judge can pass it.
        claim: `A stock of ${100 + 10 * number + kind} ${goods} is stored in ${hall}.`,
      })),
    };
  });
}

function reportAbout(site) {
  const halls = hallsOf(site);
  const total = `Together, hall0 of site${site} holds 201 crates and barrels.`;
  const sections = Array.from({ length: SECTIONS }, (_, section) => ({
    heading: `Wing ${section + 1}`,
    questions: halls
      .slice(section * HALLS_PER_SECTION, (section + 1) * HALLS_PER_SECTION)
      .map(({ question }) => question),
  }));

  function reply(request) {
    const tool = request.tools[0].name;
    if (tool === "submit_outline") return use(tool, { title: "The stores", sections });
    if (tool === "submit_report") {
      const notes = textOf(request.messages[0]);
      const from = Array.from(notes.matchAll(/(f\d+): A stock of 10[01] /g), ([, id]) => id);
      const summary = [{ claim: total, from, calculation: "100 + 101" }];
      return use(tool, { sections: sections.map(() => ({ sentences: [] })), summary });
    }
    const { question, truths } = halls.find((hall) => hall.question === questionOf(request));
    if (turnOf(request) === 0) return use("search", { query: question });
    return submit(
      truths.map(({ claim, sentence }) => ({ ...findingIn(request, sentence), claim })),
    );
  }

  const id = "report";
  return {
    site,
    id,
    kind: "report",
    tenant: TENANT,
    budgetUsd: REPORT_USD,
    truths: [...halls.flatMap(({ truths }) => truths), { claim: total }],
    request: { id, question: `Report on the stores of site${site}.`, limits: { reviewSeconds: 0 } },
    reply,
    isWhole: ({ status, sections: written, summary }) =>
      status === "complete" &&
      written.length === SECTIONS &&
      written.flatMap(({ sentences }) => sentences).length === FINDINGS &&
      summary[0]?.text === total,
    text: halls
      .map(({ truths }, n) => `# Hall ${n}\n\n${truths.map((one) => one.sentence).join(" ")}\n\n`)
      .join(""),
  };
}

/** The workload with one more tenant, which asks for the report. */
export function withReport(workload) {
  const { all, tenants, policy } = workload;
  const report = reportAbout(all.length);
  const tenant = { name: TENANT, dayUsd: 10 * REPORT_USD, files: { "stores.md": report.text } };
  return {
    ...workload,
    report,
    all: [...all, report],
    tenants: [...tenants, tenant],
    policy: {
      ...policy,
      tenants: { ...policy.tenants, [TENANT]: { day: { usd: tenant.dayUsd } } },
    },
  };
}

/** What shows that the report had faults to come through. */
export function exposureOf({ id }, records, faults) {
  const { sentAt, tookMs, results } = records.get(id);
  const met = faults.filter(({ from, to }) => to >= sentAt && from <= sentAt + tookMs);
  return {
    reportFindings: results[0]?.findings.length,
    reportUsd: results[0]?.cost.usd,
    reportFaults: met.length,
  };
}
