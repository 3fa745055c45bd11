// Finds the stored text that a model means by a passage's id and a quote.
import { z } from "zod";
import { LIMITS, type Evidence } from "#contracts";
import { unescapeTags } from "#runtime";
import { codePointLength, findQuote, wordsOf } from "#search";
import { evidenceFor } from "../sources/evidence.ts";
import { PassageId, type ToolContext } from "./tool.ts";

/** A shorter quote may stand in another passage by chance. */
const DISTINCTIVE_CHARS = 20;
/** Marks, and notes such as [3] or [citation needed], which a model leaves out. */
const BETWEEN_WORDS = String.raw`(?:[^\p{L}\p{N}]|\[[\p{L}\p{N}][^\[\]]{0,29}\])+`;

export const Citation = z.object({ passage: PassageId, quote: z.string().max(LIMITS.quoteChars) });

/**
 * Forgives a wrong id, and marks or capitals that differ. Whatever is found, the quote that
 * goes on is the stored text, and one that is found nowhere goes on for the critic to reject.
 */
export async function locate(
  cited: z.output<typeof Citation>,
  { sources, notebook, inView }: ToolContext,
): Promise<Evidence[]> {
  const written = unescapeTags(cited.quote);
  const bare = written.replace(/^(?:[\s"'“‘«…]|\.{3})+|[\s"'”’».,;…]+$/g, "");
  const recased = bare.replace(/^\p{L}/u, (c) =>
    c === c.toLowerCase() ? c.toUpperCase() : c.toLowerCase(),
  );
  const wordingIn = (text: string) =>
    findQuote(text, written)
      ? written
      : [bare, recased, ...sameWordsIn(text, bare), ...rowRetoldBy(text, bare)].find((q) =>
          standsWholeIn(text, q),
        );
  const at = async (id: string | undefined) => {
    const place = notebook.passage(id ?? "");
    if (!place) return undefined;
    // Escaping for the prompt cannot always be undone, and where it was not, the length differs.
    const shown = inView.get(id ?? "");
    const intact = shown !== undefined && codePointLength(shown) === place.end - place.start;
    return { place, text: intact ? shown : await sources.textAt(place) };
  };

  let found = await at(cited.passage);
  if (!wordingIn(found?.text ?? "") && bare.length >= DISTINCTIVE_CHARS) {
    const holders = [...inView].filter(([, text]) => wordingIn(text));
    // Two contracts may share a clause, and nothing says which of them was meant.
    if (holders.length === 1) found = (await at(holders[0]?.[0])) ?? found;
  }
  return found ? [evidenceFor(found.place, found.text, wordingIn(found.text) ?? written)] : [];
}

/** Trimmed, "Able to pay 25." would otherwise be found in "unable to pay 25,000". */
function standsWholeIn(text: string, quote: string): boolean {
  const range = findQuote(text, quote);
  const splits = (at: number) =>
    /[\p{L}\p{N}]¦[\p{L}\p{N}]|\d(?:¦[.,]|[.,]¦)\d/u.test(
      `${text.slice(0, at).slice(-2)}¦${text.slice(at, at + 2)}`,
    );
  return range !== undefined && !splits(range.start) && !splits(range.end);
}

/** The stretch that has the quote's words in their order. */
function sameWordsIn(text: string, quote: string): string[] {
  const words = quote.match(/[\p{L}\p{N}]+/gu);
  if (!words || quote.length < DISTINCTIVE_CHARS) return [];
  return new RegExp(words.join(BETWEEN_WORDS), "iu").exec(text)?.slice(0, 1) ?? [];
}

/** The one row of a table whose every value is in the quote, which a model has made a sentence of. */
function rowRetoldBy(text: string, quote: string): string[] {
  const spaced = (words: string) => ` ${wordsOf(words).join(" ")} `;
  const told = spaced(quote);
  const rows = (text.match(/^\|.*\|/gm) ?? []).filter((row) => {
    // A cell may start with its header, as in "Owner: Finance".
    const values = row.split("|").map((cell) => spaced(cell.replace(/^[^:]*: /, "")));
    const filled = values.filter((value) => value.trim());
    return filled.length > 1 && filled.every((value) => told.includes(value));
  });
  return rows.length === 1 ? rows : [];
}
