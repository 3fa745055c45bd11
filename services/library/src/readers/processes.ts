import { fork, type ChildProcess } from "node:child_process";
import pLimit from "p-limit";
import { isCostly, LIMITS } from "#contracts";
import { outage, workerPath } from "#runtime";
import { unread, type Contents } from "./contents.ts";
import type { ChunkedDocument } from "./chunking.ts";
import type { Input, Progress } from "./read.ts";

const IDLE_MS = 2_000;
const MIB = 2 ** 20;

export type ReadingLimits = Record<"readingSeconds" | "readingBytes", number>;

/** `passing` marks a failure that a quieter machine might not repeat. */
export type Parsed = Contents<ChunkedDocument> & { readonly passing?: true };

/** What a reader's process says about a file: any number of steps, and then its contents. */
export type ReaderMessage = { readonly progress: Progress } | Parsed;

export interface ReadOptions {
  /** Called after each page, in formats that are read page by page. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/**
 * Parses files in child processes, which start on demand and end when idle. A thread would not
 * do: its memory cannot be capped, and a native crash in it would take the service along.
 */
export class ReaderProcesses {
  readonly #limits: ReadingLimits;
  /** Small text has a lane of its own, and so never waits behind a slow PDF. */
  readonly #lanes = { quick: pLimit(1), slow: pLimit(2) };
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();

  constructor(limits: ReadingLimits = LIMITS) {
    this.#limits = limits;
  }

  read(input: Input, options: ReadOptions = {}): Promise<Parsed> {
    const isSlow = isCostly(input.format) || input.bytes.length > LIMITS.chunkBytes;
    return this.#lanes[isSlow ? "slow" : "quick"](async () => {
      const child = this.#takeIdle() ?? (await this.#start());
      const parsed = await this.#parse(child, input, options);
      // A process that has read much keeps the memory, which would count against the next file.
      if (input.bytes.length > 4 * MIB || (isSlow && parsed.status === "unread")) {
        child.kill("SIGKILL");
      } else if (child.connected) this.#rest(child);
      return parsed;
    });
  }

  close(): void {
    for (let child; (child = this.#takeIdle());) child.kill("SIGKILL");
  }

  #takeIdle(child = [...this.#idle.keys()].at(-1)): ChildProcess | undefined {
    if (!child) return undefined;
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    return child;
  }

  #rest(child: ChildProcess): void {
    const retire = () => this.#takeIdle(child)?.kill("SIGKILL");
    if (!child.killed) this.#idle.set(child, setTimeout(retire, IDLE_MS));
  }

  #start(): Promise<ChildProcess> {
    const { readingBytes } = this.#limits;
    const child = fork(workerPath("reader"), [String(readingBytes)], {
      execArgv: [`--max-old-space-size=${Math.floor((readingBytes * 0.75) / MIB)}`],
      serialization: "advanced",
      // Parsers print pieces of documents, which must stay out of logs. They need no keys either.
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      env: {},
    });
    return new Promise((resolve, reject) => {
      const fail = (cause: unknown) => {
        this.#takeIdle(child);
        reject(outage("The library could not start a process to read files.", cause));
      };
      child.on("error", fail).once("exit", fail);
      child.once("message", () => resolve(child));
    });
  }

  #parse(child: ChildProcess, input: Input, { onProgress }: ReadOptions): Promise<Parsed> {
    const { readingSeconds, readingBytes } = this.#limits;
    return new Promise((resolve) => {
      const finish = (parsed: Parsed) => {
        clearTimeout(deadline);
        child.off("message", heard).off("exit", died);
        resolve(parsed);
      };
      const heard = (message: ReaderMessage) => {
        if (!("progress" in message)) return finish(message);
        // The limit is on time without progress, so that a long scan can finish.
        deadline.refresh();
        onProgress?.(message.progress);
      };
      const giveUp = (cause: string) => {
        child.kill("SIGKILL");
        finish({ ...unread(cause), passing: true });
      };
      const overLimit = (limit: string) =>
        giveUp(`Reading it went over the limit of ${limit}. Split it into several files.`);
      const died = (_code: number | null, signal: string | null) =>
        signal === "SIGKILL" || signal === "SIGABRT"
          ? overLimit(`${readingBytes / MIB} MiB of memory`)
          : giveUp("Its reader crashed. Check that it opens, and save it again.");
      const deadline = setTimeout(overLimit, readingSeconds * 1_000, `${readingSeconds} seconds`);
      child.on("message", heard).on("exit", died).send(input);
    });
  }
}
