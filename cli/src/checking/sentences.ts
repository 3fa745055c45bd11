import { basename, extname } from "node:path";
import { oneLine } from "#runtime";
import { sentencesOf, termsOf, wordsOf } from "#search";
import { hrefOf, leadsToSource, type Target, type Token } from "./markdown.ts";
import type { References } from "./references.ts";

export interface Sentence {
  /** Without its markup and its citations. It is empty where citations stand alone. */
  readonly text: string;
  readonly line: number;
  readonly targets: readonly Target[];
}

// While a paragraph is tidied, private-use characters stand for what must not be taken for text.
const [LINK, CITE, CITE_END, CODE_BRACKET] = ["\uE000", "\uE001", "\uE002", "\uE003"];
const OURS = /[\uE000-\uE003]/g;
const CITATION = String.raw`${CITE}\d+${CITE_END}`;
const LINKED = String.raw`(?:${LINK}[^${LINK}${CITE}]*)?${CITATION}`;
const SEVERAL = String.raw`${LINKED}(?:[\s,;]*(?:(?:and|y)\s+)?${LINKED}){0,9}`;
const SEE = String.raw`(?:(?:see(?: also)?|sources?|cf\.|via|per|ver|v[eé]ase|fuentes?):?\s+(?:the |el |la )?)`;

/** Words that only point to a source. They go, and their citations stay. */
const POINTERS = [
  String.raw`\s*[(\[]${SEE}?${SEVERAL}(?:,[^()\[\]]{1,20})?[)\]]`,
  String.raw`(?<=^|[.!?]["”»]?\s)\s*[—–-]?\s*${SEE}?${SEVERAL}\.?(?=\s*$)`,
  String.raw`(?<=[.!?]["”»]?\s)\s*${SEE}${SEVERAL}\.`,
  String.raw`,?\s+(?:according to|as (?:stated|set out|described) in|seg[uú]n|per|see)\s+(?:the |el |la )?${SEVERAL}(?=\s*(?:[.;]|$))`,
  String.raw`\s*${CITATION}(?:[\s,;]*${CITATION})*`,
].map((pattern) => new RegExp(pattern, "giu"));
/** "According to [the policy](…), " before a claim, and "[The policy](…) says that ". */
const ATTRIBUTION = new RegExp(
  String.raw`(?<=^|[.!?]\s+)(?:(?:according to|per|as stated in|seg[uú]n|de acuerdo con)\s+(?:the |el |la )?${SEVERAL},` +
    String.raw`|(?:the |el |la )?${SEVERAL}\s+(?:says|states|notes|reports|dice|indica|establece)\s+(?:that|que))\s+(\S)`,
  "giu",
);
const MARKER =
  /[[【](?:(\^[^\]\s]+)|(\d{1,3}(?:\s*[,;–-]\s*\d{1,3})*)(?:,\s*(?:pp?|p[aá]gs?|page|§)[^\]]{0,20})?)[\]】]/gu;
const LABEL = /^\W*(?:\d{1,3}|sources?|src|ref\.?|link|here|fuente|enlace|aqu[ií])?\W*$/iu;
const MAX_RANGE = 50;

/** The sentences of a paragraph or a cell that starts on a line, each with what it cites. */
export function sentencesIn(tokens: readonly Token[], line: number, references: References) {
  const targets: Target[] = [];
  const cite = (target: Target) => `${CITE}${targets.push(target) - 1}${CITE_END}`;
  // Line breaks stay too, since lines are counted by them.
  const citationsOf = (words: string) =>
    (words.match(new RegExp(`${CITATION}|\n`, "g")) ?? []).join("").replaceAll("\n", "\v");

  let marked = flatten(tokens, references, cite)
    .replace(/[^\S\n]+/g, " ")
    // [words][1] is a link whose address is reference 1.
    .replace(/\[([^[\]]*\p{L}[^[\]]*)\](?=\[\d{1,3}\])/gu, (all, words: string) =>
      words.startsWith("^") ? all : LINK + words,
    )
    .replace(MARKER, (_, note?: string, numbers?: string) =>
      (note ? [note] : numbersIn(numbers ?? ""))
        .map((one) => cite(references.targetOf(one)))
        .join(""),
    )
    .replace(ATTRIBUTION, (all, first: string) => first.toUpperCase() + citationsOf(all));
  for (const pointer of POINTERS) marked = marked.replace(pointer, citationsOf);

  let text = "";
  const citations: { at: number; target: Target | undefined }[] = [];
  const breaks: number[] = [];
  for (const piece of marked.split(new RegExp(`(${CITATION}|[\n\v])`))) {
    if (piece.startsWith(CITE))
      citations.push({ at: text.length, target: targets[Number(piece.slice(1, -1))] });
    else if (piece === "\n" || piece === "\v") {
      breaks.push(text.length);
      if (piece === "\n") text += " ";
    } else text += piece.replaceAll(LINK, "").replaceAll(CODE_BRACKET, "[");
  }

  const found = sentencesOf(text);
  const ranges = found.length > 0 ? found : [{ start: 0, end: 0 }];
  return ranges.map(({ start, end }, index): Sentence => {
    // A marker after the full stop belongs to the sentence before it.
    const [from, to] = [index === 0 ? -1 : start, ranges[index + 1]?.start ?? Infinity];
    return {
      text: oneLine(text.slice(start, end)),
      line: line + breaks.filter((at) => at <= start).length,
      targets: citations.flatMap(({ at, target }) =>
        target && at > from && at <= to ? target : [],
      ),
    };
  });
}

function numbersIn(list: string): string[] {
  return list.split(/[,;]/).flatMap((part) => {
    const [first = 0, last = first] = part.split(/[–-]/).map(Number);
    const length = Math.min(MAX_RANGE, Math.max(1, last - first + 1));
    return Array.from({ length }, (_, step) => String(first + step));
  });
}

function flatten(
  tokens: readonly Token[],
  references: References,
  cite: (target: Target) => string,
) {
  let text = "";
  let link: { href: string; start: number } | undefined;
  for (const [index, token] of tokens.entries()) {
    const { type, content } = token;
    const href = hrefOf(token);
    if (href !== undefined) link = { href, start: text.length };
    else if (
      link &&
      (type === "link_close" || (type === "html_inline" && /^<\/a/i.test(content)))
    ) {
      const [before, words] = [text.slice(0, link.start), text.slice(link.start)];
      const ends = /^\s*(?:[.;]|$)/.test(tokens[index + 1]?.content ?? "");
      if (leadsToSource(link.href)) {
        const stops = /[.!]$/.test(words) || tokens[index + 1]?.content.startsWith(".");
        // A link may hold a whole claim, which must not be dropped as a source's title is.
        const isClaim = stops && (words.match(/\s\p{Ll}/gu)?.length ?? 0) >= 3;
        const shown = isLabel(words, link.href, before, ends) ? "" : isClaim ? words : LINK + words;
        text = before + shown + cite({ address: link.href, linked: true });
      } else if (references.has(words)) text = `${before}[${words}]`;
      link = undefined;
    } else if (type === "text") {
      const raised = /^<sup/i.test(tokens[index - 1]?.content ?? "") && references.has(content);
      text += raised ? `[${content}]` : content.replace(OURS, "").replaceAll("\v", " ");
    } else if (type === "code_inline")
      text += content.replace(OURS, "").replaceAll("[", CODE_BRACKET);
    else if (type === "softbreak" || type === "hardbreak") text += "\n";
    else if (type === "html_inline" && /^<br/i.test(content)) text += " ";
  }
  return text;
}

/** Whether a link's words only name the source, and are no part of the sentence around them. */
function isLabel(words: string, href: string, before: string, endsSentence: boolean): boolean {
  if (LABEL.test(words) || (href.includes(words.trim()) && /[./]/.test(words))) return true;
  const isName = wordsOf(words).join() === wordsOf(basename(href, extname(href))).join();
  const previous = wordsOf(before.slice(-40)).at(-1) ?? "";
  const followsGrammar = (["en", "es"] as const).some((one) => termsOf(previous, one).length === 0);
  return isName && endsSentence && !followsGrammar;
}
