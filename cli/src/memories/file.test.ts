import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../../test/support/system.ts";
import { batchesOf, readMemories } from "./file.ts";

const read = (text) => readMemories(join(scratch({ "m.jsonl": text }), "m.jsonl"));

it("reads an export as other tools save it again", async () => {
  const text =
    '\uFEFF{"content":"Año","user":null,"expiresAt":"2999-01-01 10:00:00+01:00"}\r\n\r\n';
  expect(await read(Buffer.from(text, "utf16le"))).toEqual([
    { content: "Año", expiresAt: "2999-01-01T10:00:00+01:00" },
  ]);
});

it.each([
  ['{"content":"a"}\n{"content":"b","User":"ana"}', /line 2 .*"User"/],
  ['{"content":"a","scope":"user"}', /line 1 .*needs a `user`/],
  ['[{"content":"a"}]', /not JSON Lines/],
  [Buffer.from('{"content":"año"}', "latin1"), /line 1 .*not UTF-8/],
])("refuses %s", (text, message) => expect(read(text)).rejects.toThrow(message));

it("cuts rows into batches that fit in a message", () => {
  const rows = Array.from({ length: 300 }, () => ({ content: "ñ".repeat(4_000) }));
  expect(Array.from(batchesOf(rows), ({ length }) => length)).toEqual([87, 87, 87, 39]);
});
