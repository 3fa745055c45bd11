import { basename, extname } from "node:path";
import { oneLine } from "#runtime";
import { sentencesOf, termsOf, wordsOf } from "#search";
import { replaceAuthorYear } from "./author-year.ts";
import { hrefOf, leadsToSource, type Target, type Token } from "./markdown.ts";
import type { References } from "./references.ts";
import { hasFigure } from "./wording.ts";

export interface Sentence {
  /** Without its markup and its citations. It is empty where citations stand alone. */
  readonly text: string;
  /** The part of `text` that stands on its lines, without a list's introduction or a header. */
  readonly written: string;
  readonly line: number;
  readonly lastLine: number;
  readonly targets: readonly Target[];
  /** What the markers at its end cite, as opposed to a link on some of its words. */
  readonly closing?: readonly Target[];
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
  String.raw`\s*[(\[]${SEE}?${SEVERAL}(?:,[^()\[\]]{0,20}\d)?[)\]]`,
  String.raw`(?<=^|[.!?]["”»]?\s)\s*[—–-]?\s*${SEE}?${SEVERAL}\.?(?=\s*$)`,
  String.raw`(?<=[.!?]["”»]?\s)\s*${SEE}${SEVERAL}\.`,
  String.raw`,?\s+(?:according to|as (?:stated|set out|described) in|seg[uú]n|per|see)\s+(?:the |el |la )?${SEVERAL}(?=\s*(?:[.;]|$))`,
  String.raw`\s*${CITATION}(?:[\s,;]*${CITATION})*`,
].map((pattern) => new RegExp(pattern, "giu"));
/** "According to [the policy](…), " before a claim, and "[The policy](…) says that ". */
const ATTRIBUTION = new RegExp(
  String.raw`(?<=^|[.!?]\s+)(?:(?:according to|per|as stated in|seg[uú]n|de acuerdo con)\s+(?:the |el |la )?${SEVERAL},` +
    String.raw`|(?:the |el |la )?${SEVERAL}\s+(?:says|states?|notes?|reports?|finds?|found|show(?:s|ed)?|(?:not|report|stat)ed|dice|(?:indica|establece|señala)n?)\s+(?:that|que))\s+(\S)`,
  "giu",
);
const MARKER =
  /[[【](?:(\^[^\]\s]+)|(?:(?:[Ss]ources?|[Ff]uentes?|[Rr]ef\.?|cite):?)? ?(\d{1,3}(?:\s*[,;–-]\s*\d{1,3})*)(?:,\s*(?:pp?|p[aá]gs?|page|§)[^\]]{0,20}|†[^\]】]{0,200}| )?)[\]】]/gu;
/** `[policy.md]`, `(Source: policy.md)` and `【4:0†policy.md】`. */
const NAMED_FILE =
  /(?:\[|[[(](?:source|fuente): ?|【\d+:\d+†)([^[\]()【】:\uE000-\uE003]{1,200}\.(?:md|txt|pdf|docx|html?))[\])】](?!\[\d)/giu;
const RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
/** What is raised after these is a power, not a marker. */
const BASE = /(?<![\p{L}\p{N}])(?:\d{1,3}|\d*[kcdm]?m|ft|\p{L})$/u;
/** A linked number after or before these is part of the claim: "kept for [5](…) years". */
const BEFORE_NUMBER = /\b(?:is|are|was|were|for|of|at|about|than|es|son|fue|de|durante|hasta) $/i;
const AFTER_NUMBER =
  /^ ?(?:%|(?:percent|por ciento|[mb]ill|years?|años?|months?|mes|days?|d[ií]as?))/i;
const LABEL =
  /^[^\w$€£]*(?:\d{1,3}|sources?|src|ref\.?|link|here|fuente|enlace|aqu[ií])?[^\w%€]*$/iu;
const MAX_RANGE = 50;

/** The sentences of a paragraph or a cell that starts on a line, each with what it cites. */
export function sentencesIn(tokens: readonly Token[], line: number, references: References) {
  const targets: Target[] = [];
  const cite = (target: Target) => `${CITE}${targets.push(target) - 1}${CITE_END}`;
  // Line breaks stay too, since lines are counted by them.
  const citationsOf = (words: string) =>
    (words.match(new RegExp(`${CITATION}|\n`, "g")) ?? []).join("").replaceAll("\n", "\v");

  const flat = flatten(tokens, references, cite)
    .replace(/\[cite_(?:start|end)\]/g, "")
    .replace(/[^\S\n]+/g, " ");
  const citeWork = (target: Target, words?: string) => (words ? LINK + words : "") + cite(target);
  const { findWork } = references;
  let marked = (findWork ? replaceAuthorYear(flat, findWork, citeWork) : flat)
    .replace(NAMED_FILE, (_, name: string) => cite({ address: name.trim(), linked: false }))
    .replace(new RegExp(`[${RAISED_DIGITS}]+`, "g"), (raised, at: number, all: string) => {
      const label = raised.normalize("NFKC");
      const isPower = BASE.test(all.slice(Math.max(0, at - 10), at));
      return references.has(label) && !isPower ? `[${label}]` : raised;
    })
    // [words][1] is a link whose address is reference 1.
    .replace(/\[([^[\]]*\p{L}[^[\]]*)\](?=\[\d{1,3}\])/gu, (all, words: string) =>
      /^\^|^(?:source|fuente|ref|cite)\W*\d/i.test(words) ? all : LINK + words,
    )
    .replace(MARKER, (_, note?: string, numbers?: string) =>
      (note ? [note] : numbersIn(numbers ?? ""))
        .map((one) => cite(references.targetOf(one)))
        .join(""),
    )
    .replace(ATTRIBUTION, (all, first: string) => first.toUpperCase() + citationsOf(all));
  for (const pointer of POINTERS) marked = marked.replace(pointer, citationsOf);

  let text = "";
  const citations: { at: number; target: Target | undefined; onWords: boolean }[] = [];
  let onWords = false;
  const breaks: number[] = [];
  for (const piece of marked.split(new RegExp(`(${CITATION}|[\n\v])`))) {
    if (piece.startsWith(CITE)) {
      citations.push({ at: text.length, target: targets[Number(piece.slice(1, -1))], onWords });
      onWords = false;
    } else if (piece === "\n" || piece === "\v") {
      breaks.push(text.length);
      if (piece === "\n") text += " ";
    } else {
      onWords ||= piece.includes(LINK);
      text += piece.replaceAll(LINK, "").replaceAll(CODE_BRACKET, "[");
    }
  }

  const found = sentencesOf(text);
  const ranges = found.length > 0 ? found : [{ start: 0, end: 0 }];
  return ranges.map(({ start, end }, index): Sentence => {
    // A marker after the full stop belongs to the sentence before it.
    const [from, to] = [index === 0 ? -1 : start, ranges[index + 1]?.start ?? Infinity];
    const own = citations.filter(({ at }) => at > from && at <= to);
    const written = oneLine(text.slice(start, end)).replaceAll("(, ", "(");
    return {
      text: written,
      written,
      line: line + breaks.filter((at) => at <= start).length,
      lastLine: line + breaks.filter((at) => at < end).length,
      targets: own.flatMap(({ target }) => target ?? []),
      closing: own
        .filter(({ at, onWords }) => !onWords && !/[\p{L}\p{N}]/u.test(text.slice(at, end)))
        .flatMap(({ target }) => target ?? []),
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
  let struck = false;
  for (const [index, token] of tokens.entries()) {
    const { type, content } = token;
    if (type === "s_open" || type === "s_close") struck = type === "s_open";
    if (struck && type === "text") continue;
    const href = hrefOf(token);
    if (href !== undefined) link = { href, start: text.length };
    else if (
      link &&
      (type === "link_close" || (type === "html_inline" && /^<\/a/i.test(content)))
    ) {
      const [before, words] = [text.slice(0, link.start), text.slice(link.start)];
      const after = tokens[index + 1]?.content ?? "";
      if (leadsToSource(link.href)) {
        const stops = /[.!]$/.test(words) || after.startsWith(".");
        // A link may hold a whole claim, which must not be dropped as a source's title is.
        const isClaim =
          (words.match(/\s\p{Ll}/gu)?.length ?? 0) >= (hasFigure(words) ? 1 : stops ? 3 : Infinity);
        const shown = isLabel(words, link.href, before, after)
          ? ""
          : isClaim
            ? words
            : LINK + words;
        text = before + shown + cite({ address: link.href, linked: true });
      } else if (references.has(words)) text = `${before}[${words}]`;
      link = undefined;
    } else if (type === "text") {
      const raised = /^<sup/i.test(tokens[index - 1]?.content ?? "") && /^\d+$/.test(content);
      text += raised
        ? content.replace(/\d/g, (digit) => RAISED_DIGITS.charAt(Number(digit)))
        : content.replace(OURS, "").replaceAll("\v", " ");
    } else if (type === "code_inline")
      text += content.replace(OURS, "").replaceAll("[", CODE_BRACKET);
    else if (type === "softbreak" || type === "hardbreak") text += "\n";
    else if (type === "html_inline" && /^<br/i.test(content)) text += " ";
  }
  return text;
}

/** Whether a link's words only name the source, and are no part of the sentence around them. */
function isLabel(words: string, href: string, before: string, after: string): boolean {
  if (/^\d+$/.test(words) && (BEFORE_NUMBER.test(before.slice(-10)) || AFTER_NUMBER.test(after)))
    return false;
  if (LABEL.test(words) || (href.includes(words.trim()) && /[./]\p{L}|\p{L}[./]/u.test(words)))
    return true;
  const isName = wordsOf(words).join() === wordsOf(basename(href, extname(href))).join();
  const previous = wordsOf(before.slice(-40)).at(-1) ?? "";
  const followsGrammar = (["en", "es"] as const).some((one) => termsOf(previous, one).length === 0);
  return isName && /^\s*(?:[.;]|$)/.test(after) && !followsGrammar;
}
