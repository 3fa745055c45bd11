// Writes the JSON Schemas, the AsyncAPI document and the reference pages. With --check, fails if they are stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import * as contracts from "#contracts";
import { ErrorReply, SERVICES, SUBJECT_ROOT, type AnyContract } from "#contracts";
import manifest from "../package.json" with { type: "json" };
import { referencePages } from "./reference-pages.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FOLDER = "contracts/generated";

const isContract = (value: unknown): value is AnyContract =>
  typeof value === "object" && value !== null && "path" in value && "body" in value;
const all = [
  ...Object.values<unknown>(contracts).filter(isContract),
  ...SERVICES.map(contracts.pingOf),
  contracts.completeOn("{id}"),
  contracts.endTurnOn("{id}"),
];

const files = new Map<string, unknown>();
const replies: Record<string, object> = {};
const channels: Record<string, object> = {
  inbox: { address: null, description: "The reply subject of a request.", messages: replies },
};
const operations: Record<string, object> = {};

function message(name: string, schema: z.ZodType) {
  // The input view admits unknown fields, so that a later version may add some.
  files.set(`${name}.json`, z.toJSONSchema(schema, { io: "input", target: "draft-7" }));
  return { name, payload: { $ref: `./${name}.json` } };
}

replies.error = message("error", ErrorReply);
for (const contract of all.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
  const name = contract.path.replace(".{id}", "");
  const token = { description: "1 to 64 letters, digits, '_' or '-'" };
  channels[name] = {
    address: `${SUBJECT_ROOT}.{tenant}.${contract.path}`,
    parameters: { tenant: token, ...(contract.path.includes("{id}") && { id: token }) },
    messages: { body: message(name, contract.body) },
  };
  if (contract.kind === "call") replies[name] = message(`${name}.reply`, contract.reply);
  operations[name] = {
    action: contract.kind === "event" ? "send" : "receive",
    summary: contract.summary,
    tags: [{ name: name.split(".")[0] }],
    channel: { $ref: `#/channels/${name}` },
    ...(contract.kind === "call" && {
      reply: {
        channel: { $ref: "#/channels/inbox" },
        messages: [name, "error"].map((reply) => ({ $ref: `#/channels/inbox/messages/${reply}` })),
      },
    }),
  };
}
files.set("asyncapi.json", {
  asyncapi: "3.0.0",
  info: {
    title: "Cotejo",
    version: manifest.version,
    description: "Subjects tagged `internal` are for Cotejo's own services, and may change.",
    license: { name: manifest.license },
  },
  defaultContentType: "application/json",
  channels,
  operations,
});

const texts = new Map([
  ...Array.from(
    files,
    ([name, json]) => [`${FOLDER}/${name}`, `${JSON.stringify(json, null, 2)}\n`] as const,
  ),
  ...referencePages(all),
]);
if (process.argv.includes("--check")) {
  const present = readdirSync(join(ROOT, FOLDER)).map((name) => `${FOLDER}/${name}`);
  const stale = [...new Set([...present, ...texts.keys()])].filter(
    (path) =>
      !existsSync(join(ROOT, path)) || readFileSync(join(ROOT, path), "utf8") !== texts.get(path),
  );
  if (stale.length > 0) {
    console.error(`Stale: ${stale.join(", ")}. Run \`npm run contracts\`.`);
    process.exitCode = 1;
  }
} else {
  rmSync(join(ROOT, FOLDER), { recursive: true, force: true });
  mkdirSync(join(ROOT, FOLDER));
  for (const [path, text] of texts) writeFileSync(join(ROOT, path), text);
}
