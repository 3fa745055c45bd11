import type { Evidence } from "#contracts";
import { digestOf, hashOf, type Bundle } from "./bundle.ts";
import { advance, keyOfQuote, quotesOf } from "./quotes.ts";

const SENTENCE_CHARS = 1_500;

export interface Problem {
  readonly kind:
    "digest" | "signature" | "hash" | "sources" | "missing" | "quote" | "page" | "cell";
  readonly message: string;
  readonly run?: string;
  readonly source?: string;
}

export interface Verification {
  readonly ok: boolean;
  readonly digest: string;
  readonly runs: number;
  readonly sources: number;
  /** The distinct quotes that were looked for. */
  readonly quotes: number;
  /** Quotes of rejected findings, which the result itself does not say are in the source. */
  readonly skipped: number;
  readonly problems: Problem[];
}

/** Reads one text at offsets that never decrease, so that many quotes cost one pass. */
function readerOf(text: string) {
  let [index, offset, page] = [0, 0, 1];
  let pageBreak = text.indexOf("\f");
  return ({ start, end }: Evidence) => {
    [index, offset] = [advance(text, start - offset, index), start];
    for (; pageBreak >= 0 && pageBreak < index; page++)
      pageBreak = text.indexOf("\f", pageBreak + 1);
    // A form feed straight after a paragraph stands for a page that turned inside its last sentence.
    const [, turned = ""] = /^[^\n\f]+(\f+)/.exec(text.slice(index, index + SENTENCE_CHARS)) ?? [];
    return {
      page,
      lastPage: page + turned.length,
      quote: text.slice(index, advance(text, end - start, index)),
    };
  };
}

/** A quote of Markdown keeps marks that a value does not, so only the figures are compared. */
const hasFiguresOfCell = ({ cell, quote }: Evidence) =>
  (cell?.value.match(/\d+/g) ?? []).every((digits) => quote.includes(digits));

/** Rechecks a bundle against nothing but itself. */
export function verifyBundle(bundle: Bundle): Verification {
  const problems: Problem[] = [];
  const digest = digestOf(bundle);
  if (digest !== bundle.digest) {
    const message = "The results have changed since the export: they do not match their digest.";
    problems.push({ kind: "digest", message });
  }

  const quotes = new Map<string, Evidence & { run: string }>();
  const skipped = new Set<string>();
  const names = new Map<string, string>();
  for (const { result } of bundle.runs) {
    for (const { evidence, asserted } of quotesOf(result)) {
      const key = `${keyOfQuote(evidence)}${evidence.page}`;
      if (asserted) quotes.set(key, { ...evidence, run: result.id });
      else skipped.add(key);
      names.set(evidence.snapshot, evidence.source);
    }
  }

  const readers = new Map<string, ReturnType<typeof readerOf>>();
  for (const { snapshot, text } of bundle.sources) {
    readers.set(snapshot, readerOf(text));
    if (hashOf(text) === snapshot) continue;
    const source = names.get(snapshot) ?? snapshot;
    const message = `The text of ${source} has changed: it does not match its hash.`;
    problems.push({ kind: "hash", source, message });
  }

  const held = new Set(bundle.held ?? readers.keys());
  for (const snapshot of new Set([...held, ...readers.keys()])) {
    if (held.has(snapshot) === readers.has(snapshot)) continue;
    const source = names.get(snapshot) ?? snapshot;
    const change = held.has(snapshot) ? "removed" : "added";
    const message = `The text of ${source} has been ${change} since the export.`;
    problems.push({ kind: "sources", source, message });
  }

  for (const evidence of [...quotes.values()].sort((a, b) => a.start - b.start)) {
    const { run, source, quote, start, end, page, supplied } = evidence;
    const found = readers.get(evidence.snapshot)?.(evidence);
    const report = (kind: Problem["kind"], fault: string) => {
      const message = `In run ${run}, the quote of ${source} at characters ${start}–${end} ${fault}.`;
      problems.push({ kind, run, source, message });
    };
    if (!found) {
      const text = supplied ? "the text that was supplied with the claim" : "its source";
      report("missing", `cannot be rechecked, since the bundle lacks ${text}`);
    } else if (found.quote !== quote || Array.from(quote).length !== end - start) {
      report("quote", "is not what the source says there");
    } else if (page && (page < found.page || page > found.lastPage)) {
      report("page", `is on page ${found.page}, not ${page}`);
    } else if (!hasFiguresOfCell(evidence)) report("cell", "lacks the value of its cell");
  }

  return {
    ok: problems.length === 0,
    digest,
    runs: bundle.runs.length,
    sources: bundle.sources.length,
    quotes: quotes.size,
    skipped: skipped.size,
    problems,
  };
}
