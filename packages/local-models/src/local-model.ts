import { statSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { basename } from "node:path";
import { messageOf, outage } from "#runtime";
import { batchesOf } from "./batches.ts";
import { manifestIn, preparedFolderOf, type Manifest } from "./manifest.ts";
import { ModelProcess } from "./model-process.ts";
import type { Input, Launch } from "./protocol.ts";

const MEMORY_FOR_A_COPY = 4e9;
const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
export const MAX_COPIES = Math.max(
  1,
  Math.min(4, availableParallelism(), Math.floor(memory / MEMORY_FOR_A_COPY)),
);
/** Another copy takes a second or two to load, so only a lasting backlog earns one. */
const BACKLOG_MS = 4_000;
const SPARE_IDLE_MS = 20_000;
const RETRY_MS = 60_000;

/** The model cannot be used just now. The message says why, for the user. */
export class ModelUnavailable extends Error {
  override readonly name = "ModelUnavailable";
}

export type Priority = "now" | "background";

interface Batch {
  readonly inputs: Input[];
  resolve(outputs: Float32Array[]): void;
  reject(error: Error): void;
}

/** A model that is loaded on first use, and runs in as many processes as its backlog needs. */
export class LocalModel {
  readonly #launch: Launch;
  readonly #onProgress: (message: string) => void;
  readonly #maxCopies: number;
  readonly #queues: Record<Priority, Batch[]> = { now: [], background: [] };
  readonly #copies = new Set<ModelProcess>();
  readonly #idle = new Map<ModelProcess, NodeJS.Timeout>();
  #loading: Promise<Manifest> | undefined;
  #isLoaded = false;
  #failure: { error: Error; until: number } | undefined;
  #backlogSince: number | undefined;
  #stopped: Error | undefined;

  constructor(launch: Launch, onProgress: (message: string) => void, maxCopies = MAX_COPIES) {
    this.#launch = launch;
    this.#maxCopies = maxCopies;
    this.#onProgress = onProgress;
  }

  get name(): string {
    return this.#launch.source.name;
  }

  /** Tells models apart without loading them. It changes with the files of a user's folder. */
  get fingerprint(): string {
    const { source } = this.#launch;
    return !source.folder || statSync(source.folder, { throwIfNoEntry: false })?.isDirectory()
      ? basename(preparedFolderOf(source))
      : source.name;
  }

  /** Whether a copy is running, so that `run` waits for no loading. */
  get isLoaded(): boolean {
    return this.#isLoaded;
  }

  /** Whether `load` would download nothing. */
  get isOnDisk(): boolean {
    const { source } = this.#launch;
    return source.folder !== undefined || manifestIn(preparedFolderOf(source)) !== undefined;
  }

  /** Rejects with `ModelUnavailable`, and then does so at once for a while. */
  load(): Promise<Manifest> {
    if (this.#stopped) return Promise.reject(this.#stopped);
    const failure = this.#failure;
    if (failure && Date.now() < failure.until) return Promise.reject(failure.error);
    return (this.#loading ??= this.#addCopy());
  }

  async run(inputs: readonly Input[], priority: Priority = "now"): Promise<Float32Array[]> {
    await this.load();
    if (this.#copies.size === 0) throw this.#unavailable("Its process ended.");
    const outputs: Float32Array[] = [];
    const batches = batchesOf(inputs).map(async (indexes) => {
      const results = await new Promise<Float32Array[]>((resolve, reject) => {
        const batch = indexes.map((index) => inputs[index] as Input);
        this.#queues[priority].push({ inputs: batch, resolve, reject });
      });
      indexes.forEach((index, at) => (outputs[index] = results[at] as Float32Array));
    });
    this.#dispatch();
    await Promise.all(batches);
    return outputs;
  }

  /** For a backlog that is known, which need not last a while to earn them. */
  addCopies(): void {
    // If one fails, those that run already carry on.
    while (this.#isLoaded && this.#copies.size < this.#maxCopies) this.#addCopy().catch(() => {});
  }

  /** Ends its processes at once, and what was waiting gets an outage, to be retried elsewhere. */
  stop(): void {
    this.#stopped = outage(`The model ${this.name} is stopping.`);
    for (const copy of this.#copies) this.#remove(copy, this.#stopped);
  }

  async #addCopy(): Promise<Manifest> {
    const copy = new ModelProcess(this.#launch, this.#onProgress);
    this.#copies.add(copy);
    try {
      const manifest = await copy.ready;
      this.#isLoaded = this.#copies.has(copy);
      this.#release(copy);
      return manifest;
    } catch (cause) {
      const error = this.#unavailable(messageOf(cause));
      if (this.#remove(copy, error) && this.#copies.size === 0) {
        this.#failure = { error, until: Date.now() + RETRY_MS };
      }
      throw error;
    }
  }

  #dispatch(): void {
    for (const [copy, timer] of this.#idle) {
      const batch = this.#queues.now.shift() ?? this.#queues.background.shift();
      if (!batch) {
        this.#backlogSince = undefined;
        return;
      }
      clearTimeout(timer);
      this.#idle.delete(copy);
      void this.#work(copy, batch);
    }
    this.#backlogSince ??= Date.now();
    if (Date.now() - this.#backlogSince < BACKLOG_MS || this.#copies.size >= this.#maxCopies)
      return;
    this.#backlogSince = undefined;
    if (this.#queues.now.length + this.#queues.background.length === 0) return;
    // If it fails, the copies that run already carry on.
    this.#addCopy().catch(() => {});
  }

  async #work(copy: ModelProcess, batch: Batch): Promise<void> {
    try {
      batch.resolve(await copy.run(batch.inputs));
      this.#release(copy);
    } catch (cause) {
      const error = this.#unavailable(messageOf(cause));
      this.#remove(copy, error);
      batch.reject(error);
    }
  }

  #release(copy: ModelProcess): void {
    if (!this.#copies.has(copy)) return;
    const retire = () =>
      this.#idle.size > 1 && this.#remove(copy, this.#unavailable("It is idle."));
    this.#idle.set(copy, setTimeout(retire, SPARE_IDLE_MS).unref());
    this.#dispatch();
    const waiting = this.#queues.now.length + this.#queues.background.length;
    if (waiting === 0) this.#backlogSince = undefined;
  }

  /** When the last copy goes, what was waiting fails, and the next use loads the model again. */
  #remove(copy: ModelProcess, error: Error): boolean {
    if (!this.#copies.delete(copy)) return false;
    copy.stop();
    clearTimeout(this.#idle.get(copy));
    this.#idle.delete(copy);
    if (this.#copies.size > 0) return true;
    this.#loading = undefined;
    this.#isLoaded = false;
    for (const queue of Object.values(this.#queues)) {
      for (const batch of queue.splice(0)) batch.reject(error);
    }
    return true;
  }

  #unavailable(reason: string): Error {
    return (
      this.#stopped ?? new ModelUnavailable(`The model ${this.name} is unavailable. ${reason}`)
    );
  }
}
