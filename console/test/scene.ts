// What the visit works on: its files, its questions, and what the model replies to them.
import { documents, scriptWith } from "../../test/fakes/leases.ts";
import {
  finding,
  isJudge,
  questionOf,
  submit,
  textOf,
  turnOf,
  use,
  verdicts,
} from "../../test/fakes/scripts.ts";
import { pdfOf, xlsxOf } from "../../test/support/documents.ts";

export const MARKUP = "<img src=x onerror=window.ran=1>";
const SCRIPT = "<script>window.ran=1</script>";
export const INVOICES = "Invoices are kept for seven years.";
export const VISITORS = `Visitors sign the book ${SCRIPT} at reception.`;
const CHECKLIST = [
  ["id", "question"],
  ["A1", "How long are invoices kept?"],
  ["=1+1", `Where do visitors sign the book? ${MARKUP.replace("<", "&lt;")}`],
  ["A3", "What colour is the moon's helicopter?"],
];
const MOORINGS = [
  ["Berth", "Summer", "Winter"],
  ["Dinghy", "120", "45"],
  ["Sloop", "310", "95"],
  ["Ketch", "480", "160"],
];
export const LIVE = "For how long are invoices kept, exactly?";
export const ENDLESS = "Which invoices are kept the longest?";

export const PLANNED = "What do we keep, and who signs?";
const STEPS = ["What period applies to invoices?", "Who signs the book?"];

export const ROOF = "Who repairs the roof?";
export const STUCK = "And who keeps the invoices?";

export const filesOfVisit = async () => ({
  "policies/retention.pdf": await pdfOf([
    ["Records policy"],
    ["Contracts are archived.", INVOICES],
  ]),
  [`policies/${MARKUP}.txt`]: `😀 Welcome.\n\n${VISITORS}\n`,
  "policies/travel/flights.md": "# Travel\n\nFlights over 1,200 euros need a director.\n",
  "policies/scan.pdf": await pdfOf([["picture"]]),
  "policies/.gitignore": "*.log\n",
  "policies/debug.log": "Invoices are kept for ever.",
  "checklist.xlsx": xlsxOf({ Audit: CHECKLIST }),
  "receipts-2019.md": "Receipts are stored for three months.",
  "receipts-2025.md": "Receipts are stored for six months.",
  "north/lease.md": "The lease runs for two years.",
  "south/lease.md": "The lease runs for nine years.",
  "flights.md": "Flights over 900 euros need a director.",
  "renewed.md": "The lease runs for five years.",
  "moorings.pdf": await pdfOf([
    MOORINGS.flatMap((row, y) => row.map((text, x) => [text, 60 + 130 * x, 700 - 18 * y])),
  ]),
  ...Object.fromEntries(Object.entries(documents).map(([name, text]) => [`leases/${name}`, text])),
  "handbook.md": `${"This line is about nothing much.\n\n".repeat(80)}Bicycles are parked in the cellar.\n`,
  "headless.csv": "a,b\n1,2\n",
  "home/policy.json": JSON.stringify({
    defaults: { run: { cycles: 2 } },
    tools: { calculate: { approval: true } },
  }),
});

const gate = () => {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
};
/** Each holds a reply of the model back, until a step opens it. */
export const gates = { revision: gate(), roof: gate(), never: gate() };

const reportScript = scriptWith();
const isOfReport = (request) =>
  /^submit_(outline|report)$/.test(request.tools?.[0]?.name) ||
  /lease|rent\?|roof/.test(questionOf(request));

export async function script(request) {
  if (isJudge(request)) return verdicts(request);
  if (request.tools?.[0]?.name === "submit_plan") {
    return use("submit_plan", {
      steps: STEPS.map((question) => ({ question, reason: "Asked." })),
      more: false,
    });
  }
  if (questionOf(request) === ROOF) await gates.roof.opened;
  if (questionOf(request) === STUCK) await gates.never.opened;
  if (isOfReport(request)) return reportScript(request);
  const turn = turnOf(request);
  if (questionOf(request) === PLANNED) return submit([]);
  if (questionOf(request) === STEPS[1]) return use("calculate", { expression: `${turn} + 100` });
  if (questionOf(request) === ENDLESS)
    return use("search", { query: ["visitors", "flights", "invoices"][turn % 3] });
  const passage = /<passage id="(p\d+)">(?:(?!<\/passage>)[^])*seven years/.exec(
    textOf(request.messages[0]),
  )?.[1];
  const right = finding(INVOICES, INVOICES, passage);
  if (questionOf(request) === STEPS[0]) return submit([right]);
  if (turn === 0)
    return submit([right, finding("Invoices are kept for 9 years.", INVOICES, passage)]);
  await gates.revision.opened;
  const { content } = submit([right]);
  return {
    content: [{ type: "text", text: `Thinking it over ${MARKUP}` }, ...content],
    paceMs: 20,
  };
}
