export { evaluate, FUNCTION_NAMES } from "./arithmetic.ts";
export { dateOf } from "./document-date.ts";
export { figuresIn, sameFigure, sameValue, type Figure } from "./figures.ts";
export { rank, scoreWords, type Postings } from "./bm25.ts";
export { Lexicon } from "./lexicon.ts";
export { Segment } from "./segment.ts";
export {
  byWords,
  byWordsAndMeaning,
  contendersOf,
  reranked,
  varied,
  type Scored,
} from "./fusion.ts";
export { fold, isEnglishOrSpanish, languageOf, wordsOf, type Language } from "./language.ts";
export { evidenceAt, type PageSpan } from "./evidence.ts";
export { merged } from "./merge.ts";
export { headed, labelOf, MAX_PASSAGE_CHARS, passagesOf, type Section } from "./passages.ts";
export { findQuote, sameWords } from "./quotes.ts";
export { codePointLength, indexOfCodePoint, overlap, trimmed, type Range } from "./ranges.ts";
export { blocksOf, sentencesOf } from "./sentences.ts";
export {
  cellAt,
  columnOf,
  joinedStructure,
  labelledCells,
  labelledRow,
  rowAt,
  settingAt,
  statementOfCell,
  unitsIn,
  withTableTitle,
  type Row,
} from "./structure.ts";
export { matchesIn, queryTermsOf, termsOf } from "./terms.ts";
export { toBytes, VectorIndex } from "./vectors.ts";
export { leadInsOf } from "./lists.ts";
export { chooseCells } from "./tables/cells.ts";
