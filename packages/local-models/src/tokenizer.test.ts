import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../../test/support/command.ts";
import { openTokenizer } from "./tokenizer.ts";

const PIECES = [
  "<unk>",
  "<s>",
  "</s>",
  "▁",
  "a",
  "b",
  "ñ",
  '"',
  "▁a",
  "ab",
  "ba",
  "▁ab",
  "aba",
  "bñ",
];
const MODELS = {
  Unigram: { unk_id: 0, vocab: PIECES.map((piece, id) => [piece, -1 - ((id * 7) % 11) / 3]) },
  BPE: {
    vocab: Object.fromEntries(PIECES.map((piece, id) => [piece, id])),
    merges: ["b a", "a b", "▁ a", "▁ ab", "▁a b", "ab a", "a ba", "b ñ"],
  },
};
const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false };
const DESIGN = {
  added_tokens: [{ id: 2, content: "</s>", special: true, ...flags }],
  normalizer: { type: "Lowercase" },
  pre_tokenizer: { type: "Metaspace", replacement: "▁" },
  post_processor: { type: "BertProcessing", cls: ["<s>", 1], sep: ["</s>", 2] },
};
const text = fc.string({ unit: fc.constantFrom(...Array.from('aabbAÑ" \n😀z')), maxLength: 30 });

it.each(Object.keys(MODELS))("a narrowed %s tokenizer cuts as the whole one does", async (type) => {
  // Each would load its whole file later, in the middle of another test.
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const file = JSON.stringify({ ...DESIGN, model: { type, ...MODELS[type] } });
  const path = join(folderWith({ "tokenizer.json": file }), "tokenizer.json");
  const whole = openTokenizer(path, 40);
  const agrees = async (inputs) => {
    expect(await openTokenizer(path, 40, 0)(inputs)).toEqual(await whole(inputs));
  };

  await agrees([["ab</s>ab"]]);
  // From here on, a fall back on the whole tokenizer would fail.
  writeFileSync(path, "{}");
  await fc.assert(fc.asyncProperty(fc.array(fc.tuple(text, text), { maxLength: 3 }), agrees), {
    seed: 1,
  });
});
