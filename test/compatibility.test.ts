// The fixtures were written by the first version, and are never regenerated: add new ones beside them.
import { readdirSync, readFileSync } from "node:fs";
import { BSON } from "mongodb";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import * as contracts from "#contracts";
import {
  Approve,
  GetBudget,
  GetRun,
  GetTrace,
  ListDeadLetters,
  Role,
  SearchMemory,
} from "#contracts";
import { Tokens } from "#services/gateway";
import { KINDS } from "../services/gatekeeper/src/kinds/table.ts";
import { EXACT, inTurn, INVOICES, submit, use } from "./fakes/scripts.ts";
import { asReleased } from "./support/released.ts";
import { HANDBOOK, startSystem } from "./support/system.ts";

const fixture = (name, parse) =>
  readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => parse(line));

const optionsOf = (schema) => schema.anyOf ?? schema.oneOf ?? [schema];
const valuesOf = (schema) => schema.enum ?? ("const" in schema ? [schema.const] : undefined);

/** The ways in which a value that `sent` allows might not be what `read` expects. */
function misfits(sent, read, path) {
  if (optionsOf(sent).length > 1) return optionsOf(sent).flatMap((one) => misfits(one, read, path));
  if (optionsOf(read).length > 1) {
    const fits = optionsOf(read).some((one) => misfits(sent, one, path).length === 0);
    return fits ? [] : [`${path} fits no alternative`];
  }
  const problems = [
    ...["type", "pattern"].filter((key) => key in read && String(sent[key]) !== String(read[key])),
    ...["maximum", "maxLength", "maxItems"].filter((key) => (sent[key] ?? Infinity) > read[key]),
    ...["minimum", "minLength", "minItems"].filter((key) => (sent[key] ?? -Infinity) < read[key]),
    ...(read.required ?? [])
      .filter((field) => !sent.required?.includes(field))
      .map((field) => `${field} is required`),
    ...(valuesOf(read)
      ? (valuesOf(sent) ?? ["any value"]).filter((value) => !valuesOf(read).includes(value))
      : []),
  ];
  const shared = Object.keys(read.properties ?? {}).filter((field) => sent.properties?.[field]);
  return [
    ...problems.map((problem) => `${path}: ${problem}`),
    ...shared.flatMap((field) =>
      misfits(sent.properties[field], read.properties[field], `${path}.${field}`),
    ),
    ...(read.items && sent.items ? misfits(sent.items, read.items, `${path}[]`) : []),
  ];
}

const fieldsOf = (schema, path) => [
  ...optionsOf(schema).flatMap((one) =>
    Object.entries(one.properties ?? {}).flatMap(([field, inner]) => [
      `${path}.${field}`,
      ...fieldsOf(inner, `${path}.${field}`),
    ]),
  ),
  ...(schema.items ? fieldsOf(schema.items, `${path}[]`) : []),
];

describe("a program written for the first version", () => {
  const today = new Map([["error", { schema: contracts.ErrorReply, toClient: true }]]);
  for (const { kind, path, body, reply } of [
    ...Object.values(contracts),
    ...contracts.SERVICES.map(contracts.pingOf),
  ]) {
    const name = path?.replace(".{id}", "");
    if (body) today.set(name, { schema: body, toClient: kind === "event" });
    if (reply) today.set(`${name}.reply`, { schema: reply, toClient: true });
  }

  const promised = readdirSync(new URL("fixtures", import.meta.url))
    .filter((file) => file.startsWith("contracts-"))
    .flatMap((file) => fixture(file.replace(".jsonl", ""), JSON.parse));

  it("is held to a snapshot of every public subject", () => {
    const unheld = [...today.keys()].filter(
      (name) => !name.startsWith("internal.") && !promised.some((old) => old.name === name),
    );
    expect(unheld).toEqual([]);
  });

  it("finds every subject and field, has its requests accepted, and can read what it is sent", () => {
    const problems = promised.flatMap(({ name, schema: old }) => {
      if (!today.has(name)) return [`${name} is gone`];
      const { schema, toClient } = today.get(name);
      const now = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
      const gone = fieldsOf(old, name).filter((field) => !fieldsOf(now, name).includes(field));
      return [
        ...gone.map((field) => `${field} is gone`),
        ...(toClient ? misfits(now, old, name) : misfits(old, now, name)),
      ];
    });
    expect(problems).toEqual([]);
  });

  it("would be warned of a new required field, a lower limit or a lost value", () => {
    const schemaOf = (shape) => z.toJSONSchema(z.object(shape), { io: "input" });
    const old = schemaOf({ text: z.string().max(9), mode: z.enum(["a", "b"]) });
    const stricter = schemaOf({
      text: z.string().max(8),
      mode: z.enum(["a", "c"]),
      id: z.string(),
    });
    expect(misfits(old, stricter, "x")).toEqual([
      "x: id is required",
      "x.text: maxLength",
      "x.mode: b",
    ]);
  });
});

it("lists and shows every kind of run in values that the released client knows", async () => {
  const planned = use("submit_plan", {
    steps: ["Which?", INVOICES].map((question) => ({ question, reason: "Asked." })),
  });
  const script = (request) =>
    request.tools?.[0]?.name === "submit_plan" ? planned : submit([EXACT]);
  const system = await startSystem({ script });
  const { id, plan } = await system.ask(INVOICES, { strategy: "plan" });
  const check = await system.client().check({ claims: [{ id: "c", claim: EXACT.claim }] });
  await system.client().submitBatch({ id: "b", rows: [{ question: INVOICES }] });
  await system.client().result("b");
  const outline = { title: "T", sections: [{ heading: "H", questions: [INVOICES] }] };
  await system.client().report({ id: "t", outline, mode: "extractive" });
  const replyTo = async (call, body) =>
    (await system.bare.request(`cotejo.v1.default.${call}`, JSON.stringify(body))).json();

  const shown = await Promise.all(
    [id, plan[0].id, check.id, "b", "t"].map((id) => replyTo("api.get", { id })),
  );
  expect(shown.map(({ runKind }) => runKind)).toEqual(Object.keys(KINDS));
  expect(shown.map((run) => asReleased("api.get.reply", run).kind)).toEqual([
    "research",
    "research",
    "check",
    "research",
    "research",
  ]);
  expect(asReleased("api.list.reply", await replyTo("api.list", {})).runs).toHaveLength(5);
  expect(() => asReleased("api.get.reply", { ...shown[1], kind: "step" })).toThrow("kind");
});

it("opens all that the first version stored, and finishes the run that it left paused", async () => {
  const system = await startSystem({ script: inTurn(submit([EXACT])), roles: [] });
  const lines = ["stored-v1", "stored-v1-additions"].flatMap((name) =>
    fixture(name, (line) => BSON.EJSON.parse(line)),
  );
  for (const { collection, index, document } of lines) {
    if (document?.review)
      Object.assign(document, {
        deadline: Date.now() + 600_000,
        review: { ...document.review, at: Date.now(), until: Date.now() + 600_000 },
      });
    const rows = system.db.collection(collection);
    await (index ? rows.createIndexes([index]) : rows.insertOne(document));
  }
  await Promise.all(Role.options.map((role) => system.host(role)));

  const finished = lines.flatMap(({ document }) => (document?.result ? [document] : []));
  expect(finished).toHaveLength(3);
  for (const { id, result, trail } of finished) {
    expect((await system.call(GetRun, { id })).result).toEqual(result);
    expect((await system.call(GetTrace, { id })).entries).toHaveLength(trail.length + 1);
  }
  expect((await system.ask(INVOICES, { id: "agent" })).cost).toEqual(finished[0].result.cost);
  for (const [source, text] of Object.entries(HANDBOOK))
    expect((await system.client().showDocument({ source })).text).toBe(text);
  expect((await system.call(GetBudget)).limitUsd).toBe(25);
  expect((await system.call(ListDeadLetters)).letters).toHaveLength(1);
  const token = `cotejo.default.${"0".repeat(20)}.${"0".repeat(64)}`;
  const tokens = await Tokens.open(system.store);
  expect(await tokens.bearerOf(token)).toMatchObject({ user: "ana", role: "asker" });
  const recalled = async (query) =>
    (await system.call(SearchMemory, { query })).memories.map(({ content }) => content);
  expect(await recalled("plazas")).toEqual(["El aparcamiento tiene 42 plazas."]);
  expect(await recalled("flights director")).toEqual([]);

  await system.call(Approve, { id: "paused", by: "an operator", reason: "Go on." });
  expect(await system.client().result("paused")).toMatchObject({
    status: "complete",
    findings: [{ claim: EXACT.claim }],
  });
});
