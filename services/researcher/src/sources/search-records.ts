// What a search returned, in few bytes, so that a rerun can tell what is new.
import { crc32 } from "node:zlib";
import type { Gap, Passage } from "#contracts";

const markOf = (text: string) => crc32(text.replace(/\s+/g, " ")).toString(36);

/** A rough cut will do, since both runs make the same one, and every search pays for it. */
export const markedSentencesOf = ({ heading, text }: Passage) =>
  text
    .split(/(?<=[.!?])\s+|\n+/)
    .map((part) => `${heading} ${part}`)
    .map((sentence) => ({ sentence, mark: markOf(sentence) }));

export const marksOfPassages = (passages: readonly Passage[]) =>
  [...new Set(passages.flatMap(markedSentencesOf).map(({ mark }) => mark))].join(" ");

/** A file that can now be read, or no longer can, may change any answer. */
export const marksOfGaps = (gaps: readonly Gap[]) =>
  markOf(gaps.flatMap(({ source }) => source ?? []).join());
