import { join } from "node:path";
import { expect, it } from "vitest";
import { CancelRun, SubmitTexts } from "#contracts";
import { connect } from "../packages/client/src/cotejo.ts";
import { cotejo } from "./support/command.ts";
import { docxOf, word } from "./support/documents.ts";
import { gatewayFor } from "./support/gateway.ts";
import { scratch, startSystem } from "./support/system.ts";

const KEPT = "Invoices are kept for seven years.";
const WRONG = "Invoices are kept for nine years.";
const ROLES = ["gatekeeper", "critic", "library"];
const TEXTS = [
  { id: "none", text: "I cannot answer that.", source: KEPT },
  { id: "a#1", text: `Here is a summary in 9 words:\n\n${KEPT}`, source: ["Hello.", KEPT] },
  { id: "a", text: `🙂 Hi? ${WRONG}`, source: KEPT, question: "How long?" },
];

it("gives the same verdicts on texts through the client, HTTP and the command", async () => {
  const system = await startSystem({ roles: ROLES });
  const client = await connect({ url: system.env.NATS_URL });
  const { texts } = await client.checkTexts({ texts: TEXTS }).finally(() => client.close());
  expect(texts).toMatchObject([
    { id: "none", passed: true, claims: [] },
    { id: "a#1", passed: true, claims: [{ start: 31, end: 65 }] },
    {
      id: "a",
      passed: false,
      claims: [{ start: 6, verdict: "contradicted", faults: [{ words: "nine years", start: 28 }] }],
    },
  ]);
  expect(texts[1].claims[0].evidence).toMatchObject([{ source: "source 2", quote: KEPT }]);

  const http = await (await gatewayFor(system)).signIn("asker");
  expect((await http("POST /v1/check-texts", { texts: TEXTS })).body.texts).toEqual(texts);
  const named = [{ id: "n", text: KEPT, source: [{ source: "retention.md" }] }];
  expect((await http("POST /v1/check-texts", { texts: named })).body.texts[0].passed).toBe(true);
  for (const [refused, why] of [
    [[TEXTS[0], TEXTS[0]], "repeats an id"],
    [[{ id: "x", text: `${KEPT} `.repeat(201), source: KEPT }], "201 claims"],
  ]) {
    const { status, body } = await http("POST /v1/check-texts", { texts: refused });
    expect([status, body.detail]).toEqual([400, expect.stringContaining(why)]);
  }

  const lines = TEXTS.map((one) => JSON.stringify(one));
  const folder = scratch({ "a.jsonl": lines.join("\n"), "b.jsonl": `${lines[1]}\n{"id": 7}` });
  const check = (name) => cotejo(["check", "--texts", join(folder, name), "--json"], system.env);
  expect(await check("a.jsonl")).toMatchObject({ code: 1, json: texts });
  expect(await check("b.jsonl")).toMatchObject({
    code: 2,
    json: [{ passed: true }, { id: 7, passed: false, claims: [{ verdict: "not_checked" }] }],
  });
});

it("passes no text whose check was stopped", async () => {
  const system = await startSystem({ roles: ["gatekeeper"], documents: {} });
  const { id } = await system.call(SubmitTexts, { texts: TEXTS.slice(1, 2) });
  expect((await system.call(CancelRun, { id })).texts).toMatchObject([
    { passed: false, claims: [{ verdict: "not_checked", start: 31 }] },
  ]);
});

it("reads a report in Word, and finds sources for what cites none", async () => {
  const system = await startSystem({ roles: ROLES, documents: {} });
  const folder = scratch({
    "a.md": KEPT,
    "r.docx": docxOf(
      [
        word.paragraph("What we found in the archive", { style: "Heading1" }),
        word.paragraph(`${WRONG} ${KEPT}`, { note: true }),
      ],
      "Retention policy, a.md",
    ),
    "r.md": `${KEPT}\n\n${WRONG}\n\nZebras graze near Nairobi.`,
  });
  const check = async (name, ...flags) => {
    const { json } = await cotejo(["check", join(folder, name), "--json", ...flags], system.env);
    return json.map(({ claim, verdict }) => [claim, verdict]);
  };
  expect(await check("r.docx")).toEqual([
    [WRONG, "contradicted"],
    [KEPT, "supported"],
  ]);
  const sources = ["a.md", "r.md"].flatMap((name) => ["--docs", join(folder, name)]);
  expect(await check("r.md", "--find-sources", ...sources)).toEqual([
    [KEPT, "supported"],
    [WRONG, "contradicted"],
    ["Zebras graze near Nairobi.", "uncited"],
  ]);
});
