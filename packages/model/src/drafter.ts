import type { DraftPart } from "#contracts";
import { newId } from "#runtime";

/** Often enough to read as typing, and a small fraction of the provider's events. */
const FLUSH_MS = 100;
/** Far below what one message may hold. It counts code points, so it splits none. */
const PARTS = /.{1,8000}/gsu;

type Piece = Omit<DraftPart, "reply">;

/** Announces one reply while it is written. What arrives close together goes out as one part. */
export class Drafter {
  readonly #announce: (part: DraftPart) => void;
  readonly #reply = newId();
  #pending: Piece | undefined;
  #timer: NodeJS.Timeout | undefined;
  #begun = false;

  constructor(announce: (part: DraftPart) => void) {
    this.#announce = announce;
  }

  /** Only text and tool calls are passed on. Thinking never leaves the researcher. */
  add(block: number, { type, name }: { type: string; name?: unknown }, text: string): void {
    if (!text || (type !== "text" && type !== "tool_use")) return;
    if (this.#pending?.block !== block) this.flush();
    this.#begun = true;
    this.#pending ??=
      type === "text"
        ? { block, kind: "text", text: "" }
        : { block, kind: "tool_call", tool: String(name), text: "" };
    this.#pending.text += text;
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    const piece = this.#take();
    if (!piece) return;
    for (const [text] of piece.text.matchAll(PARTS)) this.#send({ ...piece, text });
  }

  /** Tells clients to forget what they have of this reply. */
  discard(reason: string): void {
    this.#take();
    if (this.#begun) this.#send({ block: 0, kind: "discarded", text: reason });
  }

  #take(): Piece | undefined {
    const piece = this.#pending;
    clearTimeout(this.#timer);
    this.#pending = this.#timer = undefined;
    return piece;
  }

  #send(piece: Piece): void {
    try {
      this.#announce({ ...piece, reply: this.#reply });
    } catch {
      // A closed bus must neither spoil a reply that is paid for, nor throw from a timer.
    }
  }
}
