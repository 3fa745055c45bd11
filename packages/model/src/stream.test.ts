import fc from "fast-check";
import { expect, it } from "vitest";
import { Drafter } from "./drafter.ts";
import { overflowOf } from "./overflow.ts";
import { assemble } from "./stream.ts";

const START = { type: "message_start", message: { usage: { input_tokens: 9, output_tokens: 1 } } };
const ending = (usage) => [
  { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
  { type: "message_stop" },
];
const call = (pieces) => [
  { type: "content_block_start", index: 0, content_block: { type: "tool_use", name: "search" } },
  ...pieces.map((partial_json) => ({
    type: "content_block_delta",
    index: 0,
    delta: { type: "input_json_delta", partial_json },
  })),
  { type: "content_block_stop", index: 0 },
];

async function run(events) {
  const parts = [];
  const drafter = new Drafter((part) => parts.push(part));
  async function* stream() {
    yield* events;
  }
  const message = await assemble(stream(), drafter);
  drafter.flush();
  return { ...message, parts };
}

it("gives the same call in one draft, however its arguments are split", async () => {
  const property = fc.asyncProperty(
    fc.string({ unit: "binary" }),
    fc.integer({ min: 1, max: 9 }),
    async (query, size) => {
      const json = JSON.stringify({ query });
      const pieces = json.match(new RegExp(`.{1,${size}}`, "gs"));
      const { content, parts } = await run([START, ...call(pieces), ...ending({})]);
      expect(content[0].input).toEqual({ query });
      expect(parts.map(({ text }) => text)).toEqual([json]);
    },
  );
  await fc.assert(property, { seed: 1 });
});

it.each(['{"query": "half', "[1]", "null"])("never mends the arguments %s", async (json) => {
  expect((await run([START, ...call([json]), ...ending({})])).content[0].input).toEqual({});
});

it("has a usage only when the end of the stream counts the output", async () => {
  const usageAfter = async (usage) =>
    (await run([START, { type: "new_kind" }, ...ending(usage)])).usage;
  expect(await usageAfter(undefined)).toBeUndefined();
  expect(await usageAfter({ input_tokens: null, output_tokens: 70 })).toEqual({
    input_tokens: 9,
    output_tokens: 70,
  });
});

it.each([
  ["prompt is too long: 213462 tokens > 200000 maximum", {}, 200_000],
  ["input length and `max_tokens` exceed context limit: 7000 + 4096 > 8000", {}, 8_000],
  ["request (9011 tokens) exceeds the available context size (8192 tokens), try…", {}, 8_192],
  ["the request exceeds the available context size", { error: { n_ctx: 4_096 } }, 4_096],
  ["This model's maximum context length is 32768 tokens.", {}, 32_768],
  ["prompt is too long", {}, undefined],
])("reads the window from %s", (said, body, contextTokens) => {
  expect(overflowOf(400, said, body)).toMatchObject({ contextTokens, billed: false });
});

it("takes no other 400 for an overflow", () => {
  expect(overflowOf(400, "max_tokens: 200000 > 128000", {})).toBeUndefined();
});
