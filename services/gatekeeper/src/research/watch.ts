// A watch's state and its rules. Each step is stored before it is acted on, so any replica can go on.
import type { Scope, Watch } from "#contracts";
import { digest } from "#runtime";

/** A replica that has begun to announce a rerun is left to it for this long. */
const ANNOUNCING_MS = 30_000;

export interface StoredWatch extends Watch {
  readonly tenant: string;
  readonly addedAt: number;
  /** The documents as the watched run had them. None stands for the whole library. */
  readonly scope?: Scope;
  /** Of the documents, when the last rerun began. */
  readonly fingerprint: string;
  readonly startedAt: number;
  readonly announcingAt?: number | undefined;
  /** Of the changes last announced, while `latest` has yet to take them in. */
  readonly announced?: string | undefined;
}

export const isDue = (watch: StoredWatch, fingerprint: string, now: number) =>
  !watch.running &&
  (fingerprint !== watch.fingerprint ||
    now >= watch.startedAt + (watch.everySeconds ?? Infinity) * 1_000);

export function started(watch: StoredWatch, fingerprint: string, now: number): StoredWatch {
  const { id, addedAt } = watch;
  const reruns = watch.reruns + 1;
  // A watch that is removed and added again must not meet its own earlier reruns.
  const running = `${id.slice(0, 40)}-${digest([id, addedAt]).slice(0, 6)}-${reruns}`;
  return { ...watch, reruns, running, fingerprint, startedAt: now };
}

export const mayAnnounce = ({ announcingAt = -Infinity }: StoredWatch, now: number) =>
  now > announcingAt + ANNOUNCING_MS;

export interface Outcome {
  readonly run: string;
  /** Of the rows that changed, if any did. */
  readonly changes?: string | undefined;
  /** Why some rows have no answer to compare. */
  readonly problem?: string | undefined;
}

/** A rerun with rows unanswered is no baseline: those would seem to change when next answered. */
export function concluded(watch: StoredWatch, outcome: Outcome, now: number): StoredWatch {
  const { run, changes, problem } = outcome;
  if (watch.running !== run) return watch;
  const isNews = changes !== undefined && changes !== watch.announced;
  const at = new Date(now).toISOString();
  return {
    ...watch,
    running: undefined,
    announcingAt: undefined,
    problem,
    latest: problem ? watch.latest : run,
    announced: problem ? (changes ?? watch.announced) : undefined,
    lastChange: isNews ? { run, since: watch.latest, at } : watch.lastChange,
  };
}
