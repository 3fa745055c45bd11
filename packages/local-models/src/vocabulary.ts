import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Give it a new name when its shape changes. It is in UTF-16, which is read with no decoding. */
const SORTED_FILE = "pieces-1.jsonl";

/** What is read of tokenizer.json. */
interface TokenizerFile {
  readonly added_tokens?: { content: string }[];
  readonly model:
    | { type: "Unigram"; unk_id: number; byte_fallback?: boolean; vocab: [string, number][] }
    | { type: "BPE"; vocab: Record<string, number>; merges: string[] };
}

/** A Unigram piece has a score. A BPE piece has the merges that make it, with their ranks. */
type Piece = [text: string, id: number, score: number, merges: [rank: number, pair: string][]];

interface Header {
  /** The tokenizer without its model, and without its added tokens, whose texts are `marks`. */
  readonly design: object;
  readonly marks: string[];
  /** The model without its pieces. */
  readonly options: { type: string; unk_id?: number };
  /** The pieces that any text needs. */
  readonly always: Piece[];
}

/** A tokenizer's pieces as sorted lines of JSON after a header, searched without being parsed. */
export class Vocabulary {
  readonly header: Header;
  readonly #lines: string;

  private constructor(text: string) {
    const end = text.indexOf("\n");
    this.header = JSON.parse(text.slice(0, end)) as Header;
    this.#lines = text.slice(end);
  }

  /** Made at first use. Nothing, if its pieces are not all stretches of a word, as in WordPiece. */
  static beside(tokenizerPath: string): Vocabulary | undefined {
    const path = join(dirname(tokenizerPath), SORTED_FILE);
    if (!existsSync(path)) {
      const temporary = `${path}.${process.pid}`;
      try {
        // Empty first, so that a read-only cache is found out before the work is done.
        writeFileSync(temporary, "");
        writeFileSync(temporary, sorted(tokenizerPath), { encoding: "utf16le", flush: true });
        renameSync(temporary, path);
        globalThis.gc?.();
      } catch {
        // The whole tokenizer gives the same results.
        return undefined;
      }
    }
    const text = readFileSync(path, "utf16le");
    return text ? new Vocabulary(text) : undefined;
  }

  /** The model with just the pieces in these words, and if it numbers them afresh, their true ids. */
  modelFor(words: readonly string[]): { model: object; ids?: number[] } {
    const { options, always } = this.header;
    const found = new Map<string, Piece | undefined>(always.map((piece) => [piece[0], piece]));
    const findStretchesOf = (word: string) => {
      for (let start = 0; start < word.length; start++) {
        for (let end = start + 1; end <= word.length; end++) {
          const text = word.slice(start, end);
          if (!found.has(text)) found.set(text, this.#find(text));
        }
      }
    };
    for (const word of new Set(words)) {
      findStretchesOf(word);
      // BPE drops a character that it does not know, and then merges across the gap.
      const known = word.replace(/./gsu, (character) => (found.get(character) ? character : ""));
      if (known !== word) findStretchesOf(known);
    }
    const pieces = [...found.values()].filter((piece) => piece !== undefined);
    if (options.type === "Unigram") {
      const ids = pieces.map(([, id]) => id);
      const vocab = pieces.map(([text, , score]) => [text, score]);
      return { model: { ...options, vocab, unk_id: ids.indexOf(options.unk_id ?? 0) }, ids };
    }
    const vocab = Object.fromEntries(pieces.map(([text, id]) => [text, id]));
    const ranked = pieces.flatMap(([, , , merges]) => merges).sort(([a], [b]) => a - b);
    return { model: { ...options, vocab, merges: ranked.map(([, pair]) => pair) } };
  }

  #find(text: string): Piece | undefined {
    const [lines, opening] = [this.#lines, `[${JSON.stringify(text)},`];
    for (let [low, high] = [1, lines.length]; low < high;) {
      const start = lines.lastIndexOf("\n", ((low + high) >>> 1) - 1) + 1;
      const line = lines.slice(start, lines.indexOf("\n", start));
      if (line.startsWith(opening)) return JSON.parse(line) as Piece;
      if (line < opening) low = start + line.length + 1;
      else high = start;
    }
    return undefined;
  }
}

/** Empty, for a tokenizer that cannot be narrowed. */
function sorted(tokenizerPath: string): string {
  const file = JSON.parse(readFileSync(tokenizerPath, "utf8")) as TokenizerFile;
  const { model, added_tokens: added = [], ...design } = file;
  const pieces = piecesOf(model);
  if (!pieces) return "";
  // The score of an unknown character is set from the lowest.
  const lowest = pieces.reduce((low, piece) => (piece[2] < low[2] ? piece : low));
  const header = {
    design,
    marks: added.map(({ content }) => content),
    options: { ...model, vocab: undefined, merges: undefined },
    always: model.type === "Unigram" ? [pieces[model.unk_id], lowest] : [],
  };
  const lines = pieces.map((piece) => JSON.stringify(piece)).sort();
  return `${JSON.stringify(header)}\n${lines.join("\n")}\n`;
}

function piecesOf(model: TokenizerFile["model"]): Piece[] | undefined {
  if (model.type === "Unigram") {
    const isPlain = !model.byte_fallback && new Map(model.vocab).size === model.vocab.length;
    return isPlain ? model.vocab.map(([text, score], id) => [text, id, score, []]) : undefined;
  }
  const { type, vocab, merges, ...options } = model;
  const isPlain = Object.entries(options).every(([name, on]) => !on || name === "ignore_merges");
  if (type !== "BPE" || !isPlain || typeof merges[0] !== "string") return undefined;
  const pieces = new Map(
    Object.entries(vocab).map(([t, id]): [string, Piece] => [t, [t, id, 0, []]]),
  );
  merges.forEach((pair, rank) => pieces.get(pair.replace(" ", ""))?.[3].push([rank, pair]));
  return [...pieces.values()];
}
