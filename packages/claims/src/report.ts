import { CHECK_LIMITS } from "#contracts";
import { fold, type Range } from "#search";
import { looseMarkdown, markdown, type Target, type Token } from "./markdown.ts";
import { citing, covered, linesOf } from "./paragraphs.ts";
import { placeFinder } from "./places.ts";
import { splitReferences, targetIn, type References } from "./references.ts";
import { sentencesIn, type Sentence } from "./sentences.ts";
import {
  assertionOf,
  claimsAnything,
  completes,
  hasFigure,
  isCheckable,
  isOnlyRemark,
  needsSource,
  quotesIn,
  runsInto,
  stretchesOf,
} from "./wording.ts";

/** Its range is that of its own words in the text. */
export interface ReportClaim extends Range {
  readonly claim: string;
  /** The sentences before it, which say what "it" or "these" means. */
  readonly before: string;
  readonly line: number;
  readonly targets: readonly Target[];
  /** What the report gives as a source's own words. */
  readonly quotes: readonly string[];
}

interface Block {
  readonly token: Token;
  readonly children: Block[];
}

/** What a block takes from those around it. */
interface Setting {
  readonly references: References;
  /** The sentence that introduces a list, and what it cites. */
  readonly leadIn?: Sentence | undefined;
  readonly quoted?: boolean;
  /** The sources are given with the text, so a claim needs no citation. */
  readonly isAnswer?: boolean;
  /** Nothing follows it, so it is no title. */
  readonly isLast?: boolean;
}

type Candidate = Sentence & { readonly quoted?: boolean | undefined };

const FRONT_MATTER = /^---\n(?=[\w-]+:)[^]*?\n(?:---|\.\.\.)(?=\n|$)/;
/** Markdown takes this for no link at all, although its author meant one. */
const SPACED_PATH = /\]\(([^\s()<>"']+(?: [^\s()<>"']+)+\.\w+(?:#[\w=-]*)?)\)/g;
const UNREAD_HTML = /<!--[^]*?-->|<(pre|script|style|h[1-6]|summary)\b[^]*?<\/\1>/gi;
const CALLOUT = /^(?:\[!|\*\*|(?:note|tip|warning|important|nota|aviso|importante)\b)/i;
const SOURCE_COLUMN = /^(?:sources?|references?|refs?\.?|citations?|fuentes?|referencias?|citas?)$/;
const CLAIM_COLUMN = /^(?:claims?|findings?|statements?|facts?|afirmacion|hallazgos?|)$/;
const NESTED = new Set(["bullet_list_open", "ordered_list_open", "blockquote_open", "table_open"]);

/** A model may hand over its whole answer in a fence. */
const FENCED_PROSE = /^```(?:markdown|md|text|txt|plaintext) *\n([^`]*)\n``` *$/gm;

const isSentence = (line: string) =>
  /[.!]$/.test(line) && / \p{Ll}+ \p{Ll}/u.test(line) && !targetIn(line, {});
const blanked = (text: string) => text.replace(/[^\n]/g, "");

/** The claims of a Markdown report in order, each with its line and the sources that it cites. */
export function claimsOfReport(text: string): ReportClaim[] {
  const references = splitReferences(
    text.replace(FRONT_MATTER, blanked).replace(SPACED_PATH, "](<$1>)"),
  );
  const candidates = candidatesIn(treeOf(markdown.parse(references.body, {})), { references });
  return claimsAmong(candidates, text, ({ text, targets }) =>
    targets.length > 0 ? isCheckable(text) : needsSource(text),
  );
}

/** The same for a text whose sources are given. What it cites is taken out, and not followed. */
export function claimsOfAnswer(text: string): ReportClaim[] {
  const whole = text.replace(/\r\n?/g, "\n").replace(FENCED_PROSE, "\n$1\n");
  const references = splitReferences(whole);
  // "[1] Sales fell by half." is a claim, although a report could mean it as a reference.
  const kept = references.body.split("\n");
  const body = whole
    .split("\n")
    .map((line, at) => (line !== kept[at] && isSentence(line) ? line : kept[at]))
    .join("\n");
  const blocks = treeOf(looseMarkdown.parse(body, {}));
  const candidates = candidatesIn(blocks, { references, isAnswer: true });
  return claimsAmong(candidates, text, (one) => claimsAnything(one.text));
}

function claimsAmong(
  candidates: readonly Candidate[],
  whole: string,
  isClaim: (one: Candidate) => boolean,
): ReportClaim[] {
  const placeOf = placeFinder(whole);
  let before = "";
  return candidates.flatMap((one) => {
    const { text, line, targets, quoted } = one;
    const place = placeOf(one);
    if (!isClaim(one)) return [];
    const claim = {
      ...place,
      claim: assertionOf(text),
      before,
      line,
      targets: [...new Map(targets.map((target) => [JSON.stringify(target), target])).values()],
      quotes: quoted ? stretchesOf(text) : quotesIn(text),
    };
    const stop = /[.!:;"”»]$/.test(claim.claim) ? "" : ".";
    before = `${before} ${claim.claim}${stop}`
      .slice(-CHECK_LIMITS.contextChars)
      .toWellFormed()
      .trim();
    return claim;
  });
}

function treeOf(tokens: readonly Token[]): Block[] {
  const open: Block[][] = [[]];
  for (const token of tokens) {
    const block = { token, children: [] };
    if (token.nesting === -1) open.pop();
    else open.at(-1)?.push(block);
    if (token.nesting === 1) open.push(block.children);
  }
  return open[0] ?? [];
}

function candidatesIn(blocks: readonly Block[], setting: Setting): Candidate[] {
  const groups: Candidate[][] = [];
  for (const [index, block] of blocks.entries()) {
    const previous = groups.at(-1) ?? [];
    const last = previous.at(-1);
    const introduced =
      NESTED.has(block.token.type) &&
      blocks[index - 1]?.token.type === "paragraph_open" &&
      last?.text.endsWith(":");
    const leadIn = introduced && last ? last : setting.leadIn;
    const own = candidatesOf(block, { ...setting, leadIn, isLast: index === blocks.length - 1 });
    if (introduced && last) {
      // Its citations go to what it introduces. It is a claim too if it has a figure of its own.
      previous.pop();
      const isJoined = own.some(({ text }) => text.startsWith(last.text));
      if (hasFigure(last.text) && !isJoined && !isOnlyRemark(last.text))
        previous.push({ ...last, text: last.text.replace(/:$/, ".") });
    }

    // "Source: …" under a paragraph, a table or a quotation stands for all of it.
    const [only, second] = own;
    if (block.token.type === "paragraph_open" && only && !second && !only.text) {
      groups.splice(
        -1,
        1,
        previous.map((one) => (one.quoted || needsSource(one.text) ? citing(one, only) : one)),
      );
    } else groups.push(own);
  }
  return groups.flat();
}

function candidatesOf({ token, children }: Block, setting: Setting): Candidate[] {
  const { references, leadIn, quoted, isAnswer, isLast } = setting;
  const line = (token.map?.[0] ?? 0) + 1;
  const inline = children[0]?.token;
  switch (token.type) {
    case "heading_open":
      // A heading that is a link names something. One with a marker asserts it.
      return /\[(?:\d+|\^\S+)\]|【\d|\(\[.*\)\)/.test(inline?.content ?? "") ||
        (isAnswer && (isLast || hasFigure(inline?.content ?? "")))
        ? sentencesIn(inline?.children ?? [], line, references)
        : [];
    case "paragraph_open": {
      const tokens = inline?.children ?? [];
      const sentences = isAnswer
        ? linesOf(tokens).flatMap((one) => sentencesIn(one.tokens, line + one.below, references))
        : covered(sentencesIn(tokens, line, references));
      const isTitle = /^(\*\*|__)[^*_]*[^*_.:]\1$/.test(inline?.content ?? "");
      const isContents = /^\[[^\]]*\]\(#[^)]*\)$/.test(inline?.content ?? "");
      const asserts = ({ text, targets }: Sentence) =>
        targets.length > 0 || (isAnswer && (isLast || hasFigure(text)));
      if ((isTitle || isContents) && !sentences.some(asserts)) return [];
      return sentences.map((sentence, index) => {
        const joins =
          leadIn &&
          index === 0 &&
          !quoted &&
          (isAnswer ? completes : runsInto)(leadIn.text, sentence.text);
        const text = joins && sentence.text ? `${leadIn.text} ${sentence.text}` : sentence.text;
        return citing({ ...sentence, text, quoted }, leadIn);
      });
    }
    case "html_block":
      return token.content
        .replace(UNREAD_HTML, blanked)
        .split("\n")
        .flatMap((html, at) =>
          sentencesIn(markdown.parseInline(html, {})[0]?.children ?? [], line + at, references),
        );
    case "blockquote_open": {
      const isCallout = CALLOUT.test(children[0]?.children[0]?.token.content ?? "");
      const inner = candidatesIn(children, { ...setting, quoted: !isCallout });
      const targets = inner.flatMap((one) => one.targets);
      // The line after a dash says who spoke.
      return isCallout
        ? inner
        : inner
            .filter(({ text }) => !/^[—–]/.test(text) || hasFigure(text))
            .map((one) => citing(one, { targets }));
    }
    case "table_open":
      return rowsOf(children, setting);
    default:
      return candidatesIn(children, setting);
  }
}

/** A row is one claim that names its columns, or one for each cell if they cite for themselves. */
function rowsOf(sections: readonly Block[], { references, leadIn }: Setting): Candidate[] {
  const [headers = [], ...rows] = sections
    .flatMap(({ children }) => children)
    .map(({ token, children }) =>
      children.map(({ children: [inline] }): Sentence => {
        const line = (token.map?.[0] ?? 0) + 1;
        const sentences = sentencesIn(inline?.token.children ?? [], line, references);
        const text = sentences.map((one) => one.text).join(" ");
        return {
          text,
          written: text,
          line,
          lastLine: line,
          targets: sentences.flatMap((one) => one.targets),
        };
      }),
    );
  return rows.flatMap((row) => {
    const cells = row.map((cell, at) => ({
      ...citing(cell, headers[at]),
      header: headers[at]?.text ?? "",
    }));
    const sources = cells.filter(({ header }) => SOURCE_COLUMN.test(fold(header)));
    const facts = cells.filter((cell) => !sources.includes(cell) && cell.header !== "#");
    const named = sources.flatMap(({ text, targets }) =>
      targets.length > 0 ? targets : (targetIn(text, {}) ?? []),
    );
    const cited = facts.slice(1).filter(({ targets }) => targets.length > 0);
    const groups =
      cited.length > 1 ? facts.slice(1).map((cell) => [...facts.slice(0, 1), cell]) : [facts];
    return groups.map((group) => {
      const text = group
        .filter((cell) => cell.text)
        .map(({ header, text }) => (CLAIM_COLUMN.test(fold(header)) ? text : `${header}: ${text}`))
        .join("; ");
      const targets = [...group.flatMap((cell) => cell.targets), ...named];
      const own = groups.length > 1 ? group.slice(-1) : group;
      const written = own.map((cell) => cell.text).join(" ");
      const line = row[0]?.line ?? 0;
      return citing({ text, written, line, lastLine: line, targets }, leadIn);
    });
  });
}
