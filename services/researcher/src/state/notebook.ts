import { LIMITS, type Claim, type Derived, type Gap, type Passage, type Span } from "#contracts";
import { clip, digest, escapeTags } from "#runtime";
import { withTableTitle } from "#search";

const STATEMENT_CHARS = 500;

type PassageRef = Omit<Passage, "heading" | "text" | "structure">;

/** What a run has seen and found. It is structured state, and never read back from the history. */
export interface Notes {
  /** The passage with id `p1` is the first. */
  readonly passages: readonly PassageRef[];
  /** Results too long to show at once. The one with id `a1` is the first. */
  readonly artifacts: readonly string[];
  /** A key for each passage, page and output that the model has been shown. */
  readonly seen: readonly string[];
  /** What the model wrote down for itself. */
  readonly jottings: readonly string[];
  /** The addresses that the question or a search gave, which are all that may be fetched. */
  readonly urls: readonly string[];
  /** Claims of this round, which the critic has not seen yet. */
  readonly claims: readonly Claim[];
  /** What the model draws from claims, in this round. */
  readonly conclusions?: readonly Derived[] | undefined;
  readonly gaps: readonly Gap[];
  /** What could not be read or reached, as opposed to what the model could not find. */
  readonly sourceGaps: readonly Gap[];
  /** The answer itself, if the model has given it. It stands through revisions. */
  readonly short?: { readonly value: string; readonly statement: string } | undefined;
  /** Set when the model says that it is done. */
  readonly answered?: boolean | undefined;
}

export const NO_NOTES: Notes = {
  passages: [],
  artifacts: [],
  seen: [],
  jottings: [],
  urls: [],
  claims: [],
  gaps: [],
  sourceGaps: [],
};

/** A fingerprint of all that a run has. The lists only ever grow, so their lengths will do. */
export const evidenceOf = ({ passages, seen, claims }: Notes) =>
  digest([passages.length, seen.length, claims.map(({ claim }) => claim)]).slice(0, 12);

/** The ids of the passages that hold these spans, where the run has them. */
export function idsOf({ passages }: Notes, spans: readonly Span[]): string[] {
  const numbers = spans.map(
    ({ snapshot, start }) =>
      1 + passages.findIndex((p) => p.snapshot === snapshot && p.start <= start && start < p.end),
  );
  return [...new Set(numbers)].filter(Boolean).map((number) => `p${number}`);
}

/** The notes of a run, while the tools of one step add to them. */
export class Notebook {
  notes: Notes;

  constructor(notes: Notes) {
    this.notes = notes;
  }

  passage(id: string): PassageRef | undefined {
    return /^p[1-9]\d*$/.test(id) ? this.notes.passages[Number(id.slice(1)) - 1] : undefined;
  }

  noteSeen(key: string): void {
    const { seen } = this.notes;
    if (!seen.includes(key)) this.notes = { ...this.notes, seen: [...seen, key] };
  }

  noteUrls(urls: readonly string[]): void {
    this.notes = { ...this.notes, urls: [...new Set([...this.notes.urls, ...urls])] };
  }

  noteGaps(gaps: readonly Gap[]): void {
    const known = this.notes.sourceGaps;
    const added = gaps.filter(
      (gap) => !known.some((g) => g.source === gap.source && g.reason === gap.reason),
    );
    if (added.length > 0)
      this.notes = { ...this.notes, sourceGaps: [...known, ...added].slice(0, LIMITS.gapsPerRun) };
  }

  /** Gives each passage an id, which it keeps for the whole run. */
  show(passages: readonly Passage[]): string {
    return passages
      .map(({ heading, text, source, snapshot, start, end, page, structure }) => {
        const known = this.notes.passages;
        const index = known.findIndex(
          (p) => p.start === start && p.snapshot === snapshot && p.source === source,
        );
        if (index < 0)
          this.notes = {
            ...this.notes,
            passages: [...known, { source, snapshot, start, end, page }],
          };
        const id = `p${1 + (index < 0 ? known.length : index)}`;
        const title = `<title>${escapeTags(`${source} ${withTableTitle(heading, text, structure)}`.trim())}</title>`;
        return `<passage id="${id}">\n${title}\n${escapeTags(text)}\n</passage>`;
      })
      .join("\n");
  }

  /** Findings of other runs, each with the passages behind it. One with none is a person's word. */
  showRecalled(recalled: readonly { fact: string; passages: Passage[] }[], tag = "memory"): string {
    return recalled
      .map(({ fact, passages }) =>
        passages.length > 0
          ? `<${tag}>\n${escapeTags(fact)}\n${this.show(passages)}\n</${tag}>`
          : `<remark>${escapeTags(clip(fact, STATEMENT_CHARS))}</remark> (unchecked, and not citable)`,
      )
      .join("\n");
  }
}
