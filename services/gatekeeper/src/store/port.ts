// All that the gatekeeper asks of its store. `mongo.ts` is the adapter, and the simulation has another.
import type { Access, DeadLetter, Row, RunAddress } from "#contracts";
import type { Rows } from "#store";
import type { Breaker } from "../breakers/breaker.ts";
import type { Part } from "../kinds/batch.ts";
import type { Run } from "../kinds/table.ts";
import type { Ledger } from "../money/ledger.ts";
import type { StoredAnswer } from "../research/approved-answers.ts";
import type { Ruled } from "../research/overruled.ts";
import type { Question } from "../research/question.ts";
import type { StoredWatch } from "../research/watch.ts";
import type { WorkerRole } from "../run/run.ts";

/** An owner is a tenant or the installation, and a tenant's pool is kept as if it were a day. */
export type StoredLedger = Ledger & { readonly owner: string; readonly day: string };

export type Letter = DeadLetter &
  RunAddress & { id: string; at: number; replayedAs?: string; expiresAt?: number };

/** A part of a batch that nobody has yet found to belong to an accepted one. */
export type LoosePart = RunAddress & { readonly hash: string; readonly looseSince: number };

export interface Page {
  readonly skip: number;
  readonly limit: number;
}

export interface RunListing {
  readonly limit: number;
  readonly batch?: string | undefined;
  readonly withoutRows?: boolean | undefined;
  readonly access?: Access | undefined;
  readonly after?: Pick<Run, "id" | "acceptedAt"> | undefined;
}

export interface RunQueries {
  /** A worker's runs that are offered, and then those that are queued and not parked, oldest first. */
  nextInLine(
    tenant: string,
    worker: WorkerRole,
    now: number,
    limit: number,
  ): Promise<Pick<Run, "id" | "stage">[]>;
  tenantsWithQueuedRuns(): Promise<string[]>;
  /** How many runs no worker has taken, by tenant. */
  countWaiting(): Promise<[string, number][]>;
  /** Runs that are offered or running. The version changes with every write to one. */
  inFlight(): Promise<(Pick<Run, "tenant" | "id" | "job" | "deadline"> & { version: number })[]>;
  /** Runs with something to announce, and paused ones whose time for review is over. */
  unannouncedOrUnreviewed(
    now: number,
    limit: number,
  ): Promise<Pick<Run, "tenant" | "id" | "stage">[]>;
  /** Newest first, without children. */
  list(tenant: string, listing: RunListing): Promise<Run[]>;
  /** Oldest first. */
  paused(tenant: string, page: Page, access?: Access): Promise<Run[]>;
  /** How many cycles the latest finished agent runs took. */
  latestCycles(tenant: string, limit: number): Promise<number[]>;
  /** A run with this key whose result is not stored apart. */
  reusable(
    tenant: string,
    key: string,
  ): Promise<Pick<Question, "result" | "finishedAt" | "searches"> | undefined>;
  /** The ids of the runs that were given this run's answer. */
  copiesOf(tenant: string, id: string): Promise<string[]>;
  tenants(): Promise<string[]>;
  finishedBefore(
    tenant: string,
    time: number,
    which: { readonly withTrail: boolean; readonly limit: number },
  ): Promise<Pick<Run, "id" | "kind" | "parent" | "total">[]>;
  remove(address: RunAddress): Promise<unknown>;
}

/** The end of a tenant's feed. `placing` has the last places, and may not know it yet. */
export interface FeedEnd {
  readonly last: number;
  readonly placing: readonly Pick<Run, "id" | "finishedAt">[];
}

/** One page of the JSON of a large result. */
export interface ResultPage {
  readonly json: string;
  readonly last: boolean;
}

/** `rows` are changed by compare-and-set. Every write is journaled before it is acknowledged. */
export interface GatekeeperStore {
  readonly runs: RunQueries & { readonly rows: Rows<Run> };
  /** Of finished runs that are no step of another. */
  readonly feeds: {
    readonly rows: Rows<FeedEnd>;
    /** In the order in which they finished. */
    unplaced(tenant: string, limit: number): Promise<FeedEnd["placing"]>;
    placed(tenant: string, range: { after: number; last: number; limit: number }): Promise<Run[]>;
  };
  readonly ledgers: {
    readonly rows: Rows<StoredLedger>;
    withHolds(): Promise<StoredLedger[]>;
    withLoans(): Promise<StoredLedger[]>;
    remove(owner: string, day: string): Promise<unknown>;
  };
  readonly breakers: {
    readonly rows: Rows<Breaker>;
    ownedBy(owner: string, limit: number): Promise<(Breaker & { circuit: string })[]>;
  };
  readonly budgets: {
    get(tenant: string): Promise<number | undefined>;
    set(tenant: string, microUsd: number): Promise<unknown>;
  };
  /** A result's version is the number of times that it has been amended. */
  readonly resultPages: {
    put(run: RunAddress, version: number, index: number, page: ResultPage): Promise<void>;
    get(run: RunAddress, version: number, index: number): Promise<ResultPage | undefined>;
    /** Of one version, or of all. */
    remove(run: RunAddress, version?: number): Promise<void>;
  };
  readonly batchParts: {
    /** It is loose until it is kept or removed. */
    put(batch: RunAddress, hash: string, rows: readonly Row[], now: number): Promise<unknown>;
    get(batch: RunAddress, hash: string): Promise<readonly Row[] | undefined>;
    sizes(batch: RunAddress): Promise<(Part & { looseSince?: number })[]>;
    remove(batch: RunAddress): Promise<unknown>;
    looseBefore(time: number, limit: number): Promise<LoosePart[]>;
    keep(part: LoosePart): Promise<unknown>;
    /** Unless it has been stored again since. */
    removeLoose(part: LoosePart): Promise<unknown>;
  };
  readonly watches: {
    readonly rows: Rows<StoredWatch>;
    /** Of one tenant or of all, in the order of their ids. */
    list(tenant?: string): Promise<StoredWatch[]>;
    remove(tenant: string, id: string): Promise<unknown>;
  };
  /** Both lists are newest first, without those that were withdrawn. */
  readonly answers: {
    /** Unless the same or a later revision is stored. */
    put(answer: StoredAnswer): Promise<void>;
    get(tenant: string, id: string): Promise<StoredAnswer | undefined>;
    withKey(tenant: string, key: string, limit: number): Promise<StoredAnswer[]>;
    list(tenant: string, page: Page): Promise<StoredAnswer[]>;
  };
  /** People's verdicts on findings, by the marks of the documents that those quote. */
  readonly rulings: {
    add(tenant: string, id: string, marks: readonly string[], ruled: Ruled): Promise<unknown>;
    on(tenant: string, marks: readonly string[]): Promise<Ruled[]>;
  };
  readonly letters: {
    /** The first with an id stands. */
    add(letter: Letter): Promise<unknown>;
    get(tenant: string, id: string): Promise<Letter | undefined>;
    /** Oldest first. */
    list(tenant: string, page: Page): Promise<Letter[]>;
    /** The latest whose message had this id. */
    ofRequest(tenant: string, requestId: string): Promise<Letter | undefined>;
    markReplayed(tenant: string, id: string, runId: string): Promise<void>;
    remove(tenant: string, id: string): Promise<boolean>;
    /** Those that have expired, and those of the first version, which have no expiry yet. */
    due(now: number, limit: number): Promise<Pick<Letter, "tenant" | "id" | "expiresAt">[]>;
    setExpiry(tenant: string, id: string, expiresAt: number): Promise<unknown>;
  };
}
