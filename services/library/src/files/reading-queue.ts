import type { Worker } from "#bus";
import { GetReadingQueue, LIMITS, type FileInQueue } from "#contracts";
import {
  allSettled,
  CotejoError,
  currentDate,
  inOneMessage,
  isOutage,
  messageOf,
  newId,
  outage,
  repeat,
  sleep,
  systemClock,
} from "#runtime";
import { keyOf, keysOf, type Collection, type Store } from "#store";
import type { NewEntry } from "./identity.ts";
import type { Originals } from "./originals.ts";
import { parsedIdOf, type ParsedFiles } from "./parsed-files.ts";
import { ReaderPool } from "./reader-pool.ts";
import { entryFrom, type StoredFile } from "./uploads.ts";

/** A replica renews its claims at each beat, and takes over the jobs whose claims have lapsed. */
const BEAT_MS = 1_000;
const CLAIM_MS = 5_000;
const POLL_MS = 250;
const JOB_LIFETIME_SECONDS = 7 * 24 * 60 * 60;

type Progress = Pick<FileInQueue, "state" | "page" | "pages">;

/** A file to read, and what to do with it then. */
export interface Job<Purpose> {
  readonly tenant: string;
  /** The same when a request is sent again, which then joins the job. */
  readonly key: string;
  readonly file: StoredFile;
  readonly purpose: Purpose;
}

interface Row<Purpose> extends Job<Purpose> {
  readonly at: Date;
  readonly replica: string;
  readonly claimedUntil: number;
  readonly progress: Progress;
}

interface Parts<Purpose, Done> {
  readonly worker: Worker;
  readonly originals: Originals;
  readonly parsedFiles: ParsedFiles;
  /** Does what the job is for. After a crash it may be called again. */
  finish(job: Job<Purpose>, entry: NewEntry): Promise<Done>;
}

interface InHand<Done> {
  readonly done: Promise<Done>;
  readonly abort: AbortController;
  /** Present once the job is this replica's. */
  readonly claim: { progress?: Progress };
}

/**
 * The files that may take long to read. A job is journaled, and runs on the replica that accepted
 * it. If that one dies, another finishes it, whether or not anyone still waits.
 */
export class ReadingQueue<Purpose, Done> {
  readonly #rows: Collection<Row<Purpose>>;
  readonly #parts: Parts<Purpose, Done>;
  readonly #replica = newId();
  readonly #pool = new ReaderPool();
  readonly #inHand = new Map<string, InHand<Done>>();
  readonly #stopBeating: () => Promise<void>;
  #stopped: Error | undefined;

  private constructor(rows: Collection<Row<Purpose>>, parts: Parts<Purpose, Done>) {
    this.#rows = rows;
    this.#parts = parts;
    this.#stopBeating = repeat(BEAT_MS, () => this.#beat(), this.#warn);
  }

  static async open<Purpose, Done>(store: Store, parts: Parts<Purpose, Done>) {
    const indexes = [
      { key: { claimedUntil: 1 } },
      { key: { at: 1 }, expireAfterSeconds: JOB_LIFETIME_SECONDS },
    ];
    return new ReadingQueue(
      await store.collection<Row<Purpose>>({ name: "library_jobs", indexes }),
      parts,
    );
  }

  /** Waits for a job, however long it takes. */
  run(job: Job<Purpose>): Promise<Done> {
    if (this.#stopped) return Promise.reject(this.#stopped);
    const id = keyOf(job.tenant, job.key);
    const known = this.#inHand.get(id);
    if (known) return known.done;
    const [abort, claim] = [new AbortController(), {}];
    const done = this.#parts.worker.bus.erasures
      .run(
        job.tenant,
        GetReadingQueue.path,
        () => this.#work(id, job, claim, abort.signal),
        () => abort.abort(new CotejoError("conflict", `Tenant ${job.tenant} is being erased.`)),
      )
      .finally(() => this.#inHand.delete(id));
    this.#inHand.set(id, { done, abort, claim });
    return done;
  }

  async list(tenant: string, isShown: (purpose: Purpose) => boolean): Promise<FileInQueue[]> {
    const sort = { "progress.state": 1, at: 1 } as const;
    const rows = await this.#rows.find(keysOf(tenant), { sort, limit: LIMITS.filesPerSet });
    return inOneMessage(
      rows
        .filter(({ purpose }) => isShown(purpose))
        .map(({ key, file: { name: source, origin }, progress }) => ({
          source,
          origin,
          ...(this.#inHand.get(keyOf(tenant, key))?.claim.progress ?? progress),
        })),
    );
  }

  /** Leaves its jobs to another replica, or to the next start. Those who wait ask again. */
  async stop(): Promise<void> {
    this.#stopped = outage("The library is stopping.");
    await this.#stopBeating();
    const jobs = [...this.#inHand.values()];
    for (const { abort } of jobs) abort.abort(this.#stopped);
    await Promise.allSettled(jobs.map(({ done }) => done));
    this.#pool.close();
  }

  async #work(id: string, asked: Job<Purpose>, claim: InHand<Done>["claim"], signal: AbortSignal) {
    const job = await this.#claim(id, asked, signal);
    claim.progress = { state: "waiting" };
    const { originals, parsedFiles } = this.#parts;
    const { tenant, file } = job;
    const { format, original, size, charset } = file;
    const parse = () =>
      this.#pool.run({ tenant, format, size }, signal, async (reader) => {
        claim.progress = { state: "reading" };
        const bytes = await originals.whole(tenant, original, size);
        return reader.read(
          { format, bytes, charset },
          {
            onProgress: ({ done, total }) =>
              (claim.progress = { state: "reading", page: done, pages: total }),
          },
        );
      });
    try {
      const parsed = await parsedFiles.readWith(
        tenant,
        parsedIdOf(format, original, charset),
        parse,
      );
      const done = await this.#parts.finish(job, entryFrom(file, parsed));
      await this.#rows.remove(id);
      return done;
    } catch (error) {
      delete claim.progress;
      // Only an outage is worth another attempt.
      await (
        isOutage(error)
          ? this.#rows.patch(id, { $set: { claimedUntil: 0 } }, { replica: this.#replica })
          : this.#rows.remove(id)
      ).catch(this.#warn);
      throw error;
    }
  }

  /** Waits while another replica has the job. Returns it as it was first asked for. */
  async #claim(id: string, asked: Job<Purpose>, signal: AbortSignal): Promise<Job<Purpose>> {
    const { tenant, key, file } = asked;
    for (let { purpose } = asked; ;) {
      const job = { tenant, key, file, purpose };
      const mine = {
        replica: this.#replica,
        claimedUntil: systemClock.now() + CLAIM_MS,
        progress: { state: "waiting" },
      } as const;
      if (await this.#rows.insert(id, { ...job, ...mine, at: currentDate() })) return job;
      for (let row; (row = await this.#rows.get(id)); await sleep(POLL_MS, signal)) {
        ({ purpose } = row);
        const { claimedUntil } = row;
        if (claimedUntil > systemClock.now()) continue;
        const taken = { ...mine, claimedUntil: systemClock.now() + CLAIM_MS };
        if (await this.#rows.patch(id, { $set: taken }, { claimedUntil }))
          return { ...job, purpose };
      }
    }
  }

  async #beat(): Promise<void> {
    const claimedUntil = systemClock.now() + CLAIM_MS;
    const renewals = [...this.#inHand].map(
      async ([
        id,
        {
          claim: { progress },
        },
      ]) => {
        if (progress)
          await this.#rows.patch(
            id,
            { $set: { claimedUntil, progress } },
            { replica: this.#replica },
          );
      },
    );
    await allSettled(renewals);
    const lapsed = await this.#rows.find(
      { claimedUntil: { $lt: systemClock.now() } },
      { limit: LIMITS.filesPerSet },
    );
    for (const job of lapsed) this.run(job).catch(this.#warn);
  }

  readonly #warn = (error: unknown) =>
    this.#parts.worker.log.warn({ reason: messageOf(error) }, "could not work the reading queue");
}
