import { termsOf } from "#search";
import { LAYOUT_TAG, type Token } from "./markdown.ts";
import type { Sentence } from "./sentences.ts";
import { needsSource } from "./wording.ts";

/** A sentence with another's citations, unless it has its own. */
export const citing = <S extends Sentence>(
  one: S,
  other: Pick<Sentence, "targets"> | undefined,
): S => (one.targets.length > 0 || !other ? one : { ...one, targets: other.targets });

/** Markers that end a paragraph cover its unmarked sentences, as do the next ones after each. */
export function covered(sentences: readonly Sentence[]): Sentence[] {
  const atEnd = sentences.at(-1)?.closing ?? [];
  let next = atEnd;
  return sentences
    .toReversed()
    .map((one) => {
      if (one.closing?.length) next = one.closing;
      const isCovered = atEnd.length > 0 && needsSource(one.text);
      return isCovered ? citing(one, { targets: [...next, ...atEnd] }) : one;
    })
    .reverse();
}

/** A model ends a line to end a statement, unless the sentence plainly goes on. */
export function linesOf(tokens: readonly Token[]) {
  const lines = [{ tokens: [] as Token[], below: 0 }];
  let below = 0;
  for (const [at, token] of tokens.entries()) {
    const isBreak = token.type === "softbreak" || token.type === "hardbreak";
    if (isBreak) below++;
    if (token.type === "html_inline" && !LAYOUT_TAG.test(token.content)) token.type = "text";
    const last = /[\p{Ll},]+$/u.exec(tokens[at - 1]?.content.slice(-30) ?? "")?.[0];
    const isOpen =
      last &&
      (last.endsWith(",") || termsOf(last, "en").length === 0 || termsOf(last, "es").length === 0);
    if (isBreak && !isOpen && !/^\p{Ll}(?![.)])/u.test(tokens[at + 1]?.content ?? ""))
      lines.push({ tokens: [], below });
    else lines.at(-1)?.tokens.push(token);
  }
  return lines;
}
