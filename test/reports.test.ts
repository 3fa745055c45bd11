import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { extractText } from "unpdf";
import { expect, it } from "vitest";
import { ListRuns, Overrule } from "#contracts";
import {
  DEAREST,
  documents,
  GAP,
  LEASES,
  LONGEST,
  OUTLINE,
  rentOf,
  scriptWith,
  termOf,
} from "./fakes/leases.ts";
import {
  finding,
  findingIn,
  isJudge,
  lastText,
  submit,
  turnOf,
  use,
  verdicts,
} from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { scratch, startSystem } from "./support/system.ts";

const textsOf = (statements) => statements.map((one) => one?.text);

it("writes a table of checked cells and checked conclusions, in every format", async () => {
  const system = await startSystem({ script: scriptWith(), documents });
  const folder = scratch();
  const args = [
    "report",
    "Compare the leases.",
    "--id",
    "r",
    "--json",
    "-o",
    join(folder, "r.docx"),
  ];
  const [report] = (await cotejo(args, system.env)).json;
  const [terms, parking] = report.sections;
  expect(terms.table.rows.map(({ cells }) => textsOf(cells))).toEqual(
    Object.keys(LEASES).map((name) => [termOf(name), rentOf(name)]),
  );
  expect(textsOf(terms.sentences)).toEqual([LONGEST, DEAREST, GAP]);
  expect(terms.missing.map(({ reason }) => reason)).toEqual([
    `Its figure is not the highest: "${termOf("north")}"`,
    "1250 - 900 is 350, which is not what it says.",
  ]);
  expect(parking.missing).toMatchObject([{ reason: "The documents do not say." }]);
  expect(report).toMatchObject({
    title: OUTLINE.title,
    status: "partial",
    answer: `${LONGEST} [1][3][5]`,
  });
  expect(report.findings.find(({ claim }) => claim === GAP).checks).toEqual(
    expect.arrayContaining(["arithmetic", "judge"]),
  );
  expect(report.sources).toHaveLength(3);
  expect(report.cost.usd).toBeCloseTo(system.provider.billedUsd(), 4);

  const exported = async (name, ...more) => {
    const { stderr } = await cotejo(
      ["runs", "export", "r", "-o", join(folder, name), ...more],
      system.env,
    );
    return { stderr, bytes: readFileSync(join(folder, name)) };
  };
  const [md, html, pdf, bundle] = await Promise.all([
    ...["r.md", "r.html", "r.pdf"].map((name) => exported(name)),
    exported("r.json", "--sign"),
  ]);
  const word = unzipSync(readFileSync(join(folder, "r.docx")));
  expect(strFromU8(word["word/document.xml"])).toMatch(/Heading1.*<w:tbl>.*footnoteReference/);
  expect(strFromU8(word["word/footnotes.xml"])).toContain(rentOf("dock"));
  expect(String(md.bytes)).toContain(`| south | ${termOf("south")} [^3] |`);
  const printed = (await extractText(new Uint8Array(pdf.bytes), { mergePages: true })).text;
  for (const text of [String(html.bytes), printed.replace(/\s+/g, " ")])
    for (const part of [DEAREST, report.date.slice(0, 10), "What could not be found"])
      expect(text).toContain(part);

  const verify = (key) => cotejo(["verify", join(folder, "r.json"), "--key", key], system.env);
  const [own, other] = await Promise.all([verify(/key (\w+)/.exec(bundle.stderr)[1]), verify("0")]);
  expect([own.code, other.code]).toEqual([0, 1]);

  const [cell] = terms.table.rows[1].cells[0].findings;
  const signed = { by: "a reviewer", reason: "It was extended." };
  const amended = await system.call(Overrule, {
    id: "r",
    finding: cell,
    verdict: "contradicted",
    ...signed,
  });
  expect(amended.sections[0].table.rows[1].cells[0]).toBeNull();
  expect([textsOf(amended.sections[0].sentences), amended.summary]).toEqual([[DEAREST, GAP], []]);
  expect(amended.rejected.map(({ claim }) => claim)).toContain(LONGEST);

  await system.add({ "dock.md": rentOf("dock", 1_400) });
  expect(String((await exported("later.md")).bytes)).toMatch(
    /Changed since this answer: dock\.md\..*## Terms.*- dock\.md \(source changed\)/s,
  );
  const { runs } = await system.call(ListRuns, { withChanges: true });
  expect(runs).toMatchObject([{ id: "r", changedSources: ["dock.md"] }]);
});

it("leaves out a false cell, names it, and drops the conclusion that needs it", async () => {
  const system = await startSystem({ script: scriptWith({ lie: true }), documents });
  const [terms] = (await system.client().report({ id: "r", outline: OUTLINE })).sections;
  expect(terms.table.rows[1].cells[1]).toBeNull();
  expect(textsOf(terms.sentences)).toEqual([LONGEST]);
  expect(terms.missing).toEqual(
    expect.arrayContaining([
      { question: "south, Rent", reason: expect.stringContaining("5000 euros") },
      { question: DEAREST, reason: expect.stringContaining("a cell that did not pass") },
    ]),
  );
});

it("lets an ordinary run state a calculation, which falls with its premise", async () => {
  const DEARER = "The south rent is the highest.";
  const conclusions = [
    { claim: GAP, from: [1, 2], calculation: "1250 - 650" },
    { claim: "The dock rent is 500 euros above the south rent.", calculation: "1250 - 650" },
    { claim: DEARER, from: [1, 2], highest: 2 },
    { claim: DEAREST },
  ];
  const rents = (request, north) =>
    ["dock", "south", "north"].map((name) => ({
      ...findingIn(request, rentOf(name)),
      ...(name === "north" && { claim: rentOf(name, north) }),
    }));
  const script = (request) => {
    if (isJudge(request)) return verdicts(request);
    const short = { value: "600 euros", statement: GAP };
    return turnOf(request) === 0
      ? use("submit_findings", { findings: rents(request, 90), conclusions, short })
      : use("submit_findings", { findings: rents(request).slice(2), conclusions: conclusions[3] });
  };
  const system = await startSystem({ script, documents });
  const result = await system.ask("How much higher is the dock rent than the south rent?");
  expect(lastText(system.provider.calls.findLast(({ request }) => request.tools))).toContain(
    `${DEAREST}\nThe problem: It rests on a finding that did not pass`,
  );
  const [dock, south, gap, north, dearest] = result.findings;
  expect(result).toMatchObject({
    status: "complete",
    answer: expect.stringContaining(`${GAP} [1][2]`),
  });
  expect(gap).toMatchObject({
    from: [dock.id, south.id],
    checks: expect.arrayContaining(["arithmetic"]),
  });
  expect(dearest).toMatchObject({ claim: DEAREST, from: [dock.id, south.id, north.id] });
  expect(result.rejected.find(({ claim }) => claim === DEARER).checks).toContain("ranking");

  const overrule = ({ id }, verdict) =>
    system.call(Overrule, {
      id: result.id,
      finding: id,
      verdict,
      by: "a reviewer",
      reason: "Read.",
    });
  const amended = await overrule(north, "contradicted");
  expect(amended.findings).toEqual([dock, south, gap]);
  await expect(overrule(dearest, "supported")).rejects.toThrow("Pass that one first");
});

it("gives an outline to edit, and researches it with no provider", async () => {
  const system = await startSystem({ script: scriptWith(), documents });
  const outline = join(scratch(), "outline.md");
  await cotejo(["report", "Compare them.", "--outline-only", "-o", outline], system.env);
  expect(system.provider.calls).toHaveLength(1);
  const { stdout } = await cotejo(
    ["report", "--outline", outline, "--mode", "extractive"],
    system.env,
  );
  expect(system.provider.calls).toHaveLength(1);
  expect(stdout).toMatch(/^# The three leases\n/);
  expect(stdout).toMatch(
    /^\| dock\.md \| The dock lease lasts 1 years\..* \| The dock rent is 1250 euros\./m,
  );
});

it("tries a call, a tool turn and a verdict, and names the cause of a failure", async () => {
  let reply = () =>
    submit([finding("The lighthouse keeper repaints the lantern room every third spring.")]);
  const script = (request) =>
    isJudge(request) && reply().status !== 401 ? verdicts(request) : reply();
  const system = await startSystem({ script, documents: {} });
  const trials = async () =>
    (await cotejo(["doctor", "--live", "--json"], system.env)).json.slice(-3);
  expect(await trials()).toMatchObject(
    ["call", "tool turn", "verdict"].map((check) => ({ check, ok: true })),
  );
  reply = () => ({ status: 401 });
  const failed = { ok: false, detail: expect.stringContaining("ANTHROPIC_API_KEY") };
  expect(await trials()).toMatchObject([failed, failed, failed]);
});
