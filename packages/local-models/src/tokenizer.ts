// A multilingual tokenizer takes a second to load, which is much of a short command's time. So a
// model's first texts are cut by one that has only the pieces that occur in them. It cuts the same.
import { statSync } from "node:fs";
import { Tokenizer } from "tokenizers";
import type { Input } from "./protocol.ts";
import { Vocabulary } from "./vocabulary.ts";

/** A smaller file loads in a moment. */
const NARROWED_FROM_BYTES = 2_000_000;
/** A process with this much work, or this long a life, is worth the whole tokenizer. */
const NARROWED_CHARS = 50_000;
const NARROWED_MS = 10_000;
/** A word's stretches grow with the square of its length. */
const LONGEST_WORD = 200;

export interface Encoding {
  readonly ids: number[];
  readonly typeIds: number[];
  /** For each token, which text of the pair it is from. */
  readonly sequenceIds: (number | null | undefined)[];
  readonly offsets: number[][];
}

/** `ids` gives the whole vocabulary's id for each of this tokenizer's, where they differ. */
type Narrowed = { tokenizer: Tokenizer; ids?: number[] | undefined };

export function openTokenizer(path: string, maxTokens: number, fromBytes = NARROWED_FROM_BYTES) {
  const vocabulary = statSync(path).size >= fromBytes && Vocabulary.beside(path);
  let narrow = vocabulary ? narrowing(vocabulary) : undefined;
  let whole: Tokenizer | undefined;
  let chars = 0;
  function loadWhole() {
    narrow = undefined;
    return (whole ??= Tokenizer.fromFile(path));
  }
  if (narrow) setTimeout(loadWhole, NARROWED_MS).unref();
  else loadWhole();

  return (inputs: readonly Input[]): Promise<Encoding[]> => {
    const texts = inputs.flatMap(([text, second = ""]) => [text, second]);
    chars += texts.join("").length;
    const narrowed = chars <= NARROWED_CHARS ? narrow?.(texts) : undefined;
    const tokenizer = narrowed?.tokenizer ?? loadWhole();
    tokenizer.setTruncation(maxTokens);
    tokenizer.disablePadding();
    const encodings = inputs.map(async ([text, second]) => {
      const encoding = await tokenizer.encode(text, second);
      const isMark = encoding.getSpecialTokensMask();
      return {
        // The marks around a text come from a template, which has their own ids.
        ids: encoding.getIds().map((id, at) => (isMark[at] ? id : (narrowed?.ids?.[id] ?? id))),
        typeIds: encoding.getTypeIds(),
        sequenceIds: encoding.getSequenceIds(),
        offsets: encoding.getOffsets(),
      };
    });
    return Promise.all(encodings);
  };
}

/** Its function gives nothing for texts that need the whole tokenizer. */
function narrowing(vocabulary: Vocabulary) {
  const { design, marks } = vocabulary.header;
  const withModel = (model: object) => Tokenizer.fromString(JSON.stringify({ ...design, model }));
  const bare = withModel({ type: "BPE", vocab: {}, merges: [] });
  const [normalizer, splitter] = [bare.getNormalizer(), bare.getPreTokenizer()];

  return (texts: string[]): Narrowed | undefined => {
    if (!splitter) return undefined;
    const normal = texts.map((text) => normalizer?.normalizeString(text) ?? text);
    const all = [...texts, ...normal].join("\n");
    if (marks.some((mark) => all.includes(mark))) return undefined;
    const words = normal.flatMap((text) => splitter.preTokenizeString(text).map(([word]) => word));
    if (words.some(({ length }) => length > LONGEST_WORD)) return undefined;
    const { model, ids } = vocabulary.modelFor(words);
    return { tokenizer: withModel(model), ids };
  };
}
