import { join } from "node:path";
import { expect, it } from "vitest";
import { verifyBundle } from "#exports";
import { scratch } from "../../../test/support/system.ts";
import { readBundle } from "./bundle.ts";

// A bundle of format version 1, which every later version must still verify.
import bundle from "./bundle-v1.test.json" with { type: "json" };

const read = (content) => readBundle(join(scratch({ "b.json": content }), "b.json"));
const text = JSON.stringify(bundle, null, 4);
const reversed = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

it.each([
  ["as it was written", text],
  ["saved by Windows", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["redirected by PowerShell", Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["with its keys in another order", JSON.stringify(bundle, reversed)],
])("verifies a bundle %s", async (_, content) => {
  expect(verifyBundle(await read(content))).toMatchObject({ ok: true, problems: [] });
});

it.each([
  ["# An answer", /is not an evidence bundle/],
  [JSON.stringify(bundle.runs[0].result), /is not an evidence bundle/],
  [text.slice(0, 200), /malformed JSON/],
  [JSON.stringify({ ...bundle, version: 2 }), /format version 2.*Update Cotejo/],
  [JSON.stringify({ ...bundle, sources: undefined }), /sources/],
])("names what is wrong with file %#", async (content, cause) => {
  await expect(read(content)).rejects.toThrow(cause);
});
