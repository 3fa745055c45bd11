import { escapeTags, unescapeTags } from "#runtime";
import { blocksIn, type Message } from "../state/conversation.ts";
import type { Notebook } from "../state/notebook.ts";

const PAGE_BYTES = 12_000;
/** Text this short is always shown, since it may be an error that the model must read. */
const SHORT_BYTES = 300;
/** Artifacts live in the checkpoint, which MongoDB holds to 16 MiB. */
const ARTIFACT_CHARS_PER_RUN = 2_000_000;

// Tags inside data are escaped, so these match only what Cotejo itself wrote.
const ELEMENT = /(<passage id="p\d+">[^]*?<\/passage>|<page id="a\d+:\d+">[^]*?<\/page>)/;
const WHOLE_PASSAGE = /<passage id="(p\d+)">\n<title>[^]*?<\/title>\n([^]*?)\n<\/passage>/g;
const SHOWN_ABOVE = /<passage id="(p\d+)">Shown above/g;

/** As a request carries it. */
export const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** The text of each passage that stands whole in a conversation, by id. */
export function passagesInView(messages: readonly Message[]): Map<string, string> {
  const told = messages.filter(({ role }) => role === "user").flatMap(blocksIn);
  return new Map(
    Array.from(told.join("\n").matchAll(WHOLE_PASSAGE), ([, id = "", text = ""]) => [
      id,
      unescapeTags(text),
    ]),
  );
}

/** The passages for which a text points to an earlier turn. */
export const pointersIn = (text: string) =>
  Array.from(text.matchAll(SHOWN_ABOVE), ([, id = ""]) => id);

/** Whether a result holds nothing but passages that the model already has. */
export const onlyPoints = (text: string) =>
  /^(?:<passage id="p\d+">Shown above\.<\/passage>\s*)+$/.test(text);

/** Stands for part of an artifact, until a `View` puts in as much as there is room for. */
export const pageAt = (id: string) => `<page id="${id}"></page>`;

/** One turn's room in the context. Nothing that does not fit is lost: it can be read by its id. */
export class View {
  readonly #notebook: Notebook;
  readonly #shown: Set<string>;
  #bytes: number;

  constructor(notebook: Notebook, bytes: number, shown: Iterable<string> = []) {
    this.#notebook = notebook;
    this.#bytes = bytes;
    this.#shown = new Set(shown);
  }

  /** What the model gets of a text. Earlier calls have the first claim on the room. */
  fit(text: string): string {
    const left: string[] = [];
    const parts = text.split(ELEMENT).map((part) => {
      const [, kind, id = ""] = /^<(passage|page) id="([\w:]+)">/.exec(part) ?? [];
      const fitted =
        kind === "passage" ? this.#passage(id, part) : kind ? this.#page(id) : this.#other(part);
      if (fitted === undefined) left.push(id);
      else this.#bytes -= bytesOf(fitted);
      return fitted ?? "";
    });
    const ids = [...new Set(left)].filter((id) => !this.#shown.has(id)).join(", ");
    const more = ids && `\nNot shown, for lack of room: ${ids}.`;
    return (parts.join("").replace(/\n{3,}(?=<|$)/g, "\n") + more).trim();
  }

  #passage(id: string, element: string): string | undefined {
    const isShown = this.#shown.has(id);
    if (!isShown && (!element.includes("<title>") || bytesOf(element) > this.#bytes))
      return undefined;
    this.#shown.add(id);
    // Also one that came with whole documents: to single it out is progress, the first time.
    this.#notebook.noteSeen(id);
    return isShown ? `<passage id="${id}">Shown above.</passage>` : element;
  }

  #other(text: string): string {
    if (bytesOf(text) <= this.#pageBytes) return text;
    const { notes } = this.#notebook;
    const artifact = escapeTags(text.replace(/^\s*<output>|<\/output>\s*$/g, "").trim());
    const stored = notes.artifacts.reduce((sum, { length }) => sum + length, artifact.length);
    if (!notes.artifacts.includes(artifact)) {
      if (stored > ARTIFACT_CHARS_PER_RUN)
        return `<output>\n${this.#head(artifact)}\n</output>\nThe rest is too long to keep.`;
      this.#notebook.notes = { ...notes, artifacts: [...notes.artifacts, artifact] };
    }
    return this.#page(`a${this.#notebook.notes.artifacts.indexOf(artifact) + 1}:0`);
  }

  #page(id: string): string {
    const [number = 0, from = 0] = id.slice(1).split(":").map(Number);
    const rest = this.#notebook.notes.artifacts[number - 1]?.slice(from) ?? "";
    const head = this.#head(rest);
    if (head) this.#notebook.noteSeen(id);
    const left = rest.length - head.length;
    const more =
      left > 0 ? `\n[${left} more characters: read a${number}:${from + head.length}]` : "";
    return `<page id="${id}">\n${head.toWellFormed()}${more}\n</page>`;
  }

  get #pageBytes(): number {
    return Math.max(SHORT_BYTES, Math.min(PAGE_BYTES, this.#bytes));
  }

  #head(text: string): string {
    let head = text.slice(0, this.#pageBytes);
    while (bytesOf(head) > this.#pageBytes) head = head.slice(0, head.length * 0.9);
    // Not between the halves of a surrogate pair.
    return head.replace(/[\uD800-\uDBFF]$/, "");
  }
}
