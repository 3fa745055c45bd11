import { readFileSync } from "node:fs";
import { z } from "zod";

const FIXTURES = ["contracts-v1", "contracts-v1-additions"];

const schemas = new Map(
  FIXTURES.flatMap((name) =>
    readFileSync(new URL(`../fixtures/${name}.jsonl`, import.meta.url), "utf8")
      .trim()
      .split("\n"),
  )
    .map((line) => JSON.parse(line))
    .map(({ name, schema }) => [name, schema]),
);

/** Parses a message, such as `api.list.reply`, as strictly as the client of 8e67dc1 does. */
export const asReleased = (name, message) => z.fromJSONSchema(schemas.get(name)).parse(message);
