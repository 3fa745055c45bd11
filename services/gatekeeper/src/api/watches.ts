// Adds and lists watches, and moves each one on. Every replica does so, and the store has one win.
import {
  AddWatch,
  AnswersChanged,
  DescribeScope,
  fittingInMessage,
  LIMITS,
  limitsOf,
  ListWatches,
  RemoveWatch,
  Watch,
  type DiffRow,
  type Scope,
} from "#contracts";
import { allSettled, CotejoError, digest, invalid, isOutage, type Stop } from "#runtime";
import { keyOf, Versioned } from "#store";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { mayRead } from "../machine/access.ts";
import { askedIn } from "../reruns/asked.ts";
import { diffOf, pairsOf } from "../reruns/diff.ts";
import { currentVersionOf, LIBRARY_MS, rerunRequestOf } from "../reruns/rerun.ts";
import {
  concluded,
  isDue,
  mayAnnounce,
  started,
  type Outcome,
  type StoredWatch,
} from "../research/watch.ts";
import { submit } from "./intake.ts";

export const WATCH_MS = 3_000;
const WATCHES_PER_TENANT = 100;
const ROWS_AT_ONCE = 200;
const UNANSWERED = ["budget_exhausted", "failed", "cancelled"];

export function createWatches(gatekeeper: Gatekeeper): {
  stops: Stop[];
  step: () => Promise<void>;
} {
  const { bus, store, runs, clock } = gatekeeper;
  const watches = new Versioned<StoredWatch>(store.watches.rows, gatekeeper);
  /** What each watch's documents were at the last step. */
  let seen = new Map<string, string>();

  /** The new state, if `change` made one. */
  const update = (watch: StoredWatch, change: (now: StoredWatch) => StoredWatch | false) =>
    watches.update(keyOf(watch.tenant, watch.id), (now) => {
      const next = (now && change(now)) || undefined;
      return [next, next];
    });

  const fingerprintOf = async (tenant: string, scope: Scope) =>
    (await bus.call(DescribeScope, tenant, { scope }, LIBRARY_MS)).fingerprint;

  async function announce({ tenant, id, latest: since, announced }: StoredWatch, run: string) {
    const pairs = await pairsOf(gatekeeper, { tenant, runId: run }, since);
    const rows: DiffRow[] = [];
    let unanswered = 0;
    for (let at = 0; at < pairs.length; at += ROWS_AT_ONCE) {
      for (const row of await Promise.all(pairs.slice(at, at + ROWS_AT_ONCE).map(diffOf))) {
        if (UNANSWERED.includes(row.after?.status ?? "")) unanswered++;
        else if (row.change !== "same") rows.push(row);
      }
    }
    const news = rows.map(({ ref, question, after }) => [ref, question, after?.answer]);
    const changes = rows.length > 0 ? digest(news) : undefined;
    if (changes && changes !== announced) {
      const body = { id, run, since, changed: rows.length, rows: fittingInMessage(rows) };
      bus.emit(AnswersChanged, { tenant, runId: id }, body, run);
      await bus.flush();
    }
    const problem = `${unanswered} of the rows of ${run} failed, were cancelled or ran out of budget.`;
    return { run, changes, problem: unanswered > 0 ? problem : undefined };
  }

  async function goOn(watch: StoredWatch, run: string): Promise<Outcome | undefined> {
    const { tenant, latest: of, totalBudgetUsd } = watch;
    const address = { tenant, runId: run };
    const stored = await runs.read(address);
    if (!stored) {
      const request = await rerunRequestOf(gatekeeper, tenant, { of, totalBudgetUsd });
      // Another replica may have got there first, with the documents of another moment.
      await submit(gatekeeper, address, request).catch(async (error: unknown) => {
        if (!(await runs.read(address))) throw error;
      });
    }
    if (stored?.stage !== "finished" || !mayAnnounce(watch, clock.now())) return undefined;
    const claimed = await update(
      watch,
      (now) =>
        now.running === run &&
        mayAnnounce(now, clock.now()) && { ...now, announcingAt: clock.now() },
    );
    return claimed && announce(claimed, run);
  }

  async function step(stored: StoredWatch, seenBefore: ReadonlyMap<string, string>) {
    const { tenant, id, scope } = stored;
    let watch: StoredWatch | undefined = stored;
    if (!watch.running) {
      const key = keyOf(tenant, id);
      const current = await fingerprintOf(
        tenant,
        await currentVersionOf(gatekeeper, tenant, scope),
      );
      seen.set(key, current);
      // Files arrive one by one, and one rerun should take them all.
      if (seenBefore.get(key) !== current || !isDue(watch, current, clock.now())) return;
      watch = await update(
        watch,
        (now) =>
          now.reruns === stored.reruns &&
          isDue(now, current, clock.now()) &&
          started(now, current, clock.now()),
      );
    }
    const run = watch?.running;
    if (!watch || !run) return;
    const outcome = await goOn(watch, run).catch((error: unknown) => {
      if (!(error instanceof CotejoError) || isOutage(error)) throw error;
      return { run, problem: error.message };
    });
    if (outcome) await update(watch, (now) => concluded(now, outcome, clock.now()));
  }

  const stops = [
    bus.serve(AddWatch, async ({ id, everySeconds, totalBudgetUsd }, tenant, access) => {
      await runs.checkAccess({ tenant, runId: id }, access);
      const others = (await store.watches.list(tenant)).filter((watch) => watch.id !== id);
      if (others.length >= WATCHES_PER_TENANT)
        throw invalid(`A tenant may have ${WATCHES_PER_TENANT} watches. Remove one first.`);
      const { run, rows } = await askedIn(gatekeeper, { tenant, runId: id });
      const scopes = rows.map((row) => row.documentSets ?? run.request.documentSets);
      const sets = [...new Set(scopes.flatMap((scope) => scope ?? []))];
      const scope =
        scopes.includes(undefined) || sets.length > LIMITS.setsPerRun ? undefined : sets;
      // Nothing records what the whole library held then, so such a watch begins with a rerun.
      const fingerprint = scope ? await fingerprintOf(tenant, scope) : "";
      const now = clock.now();
      const first = { tenant, id, scope, fingerprint, latest: id, reruns: 0 };
      return watches.update(
        keyOf(tenant, id),
        (old = { ...first, addedAt: now, startedAt: now }) => {
          const watch = { ...old, everySeconds, totalBudgetUsd };
          return [watch, Watch.parse(watch)];
        },
      );
    }),

    bus.serve(ListWatches, async (_, tenant, access) => {
      const shown = (await store.watches.list(tenant)).map(async (watch) => {
        const run = limitsOf(access) && (await runs.read({ tenant, runId: watch.id }));
        return mayRead(run?.request ?? {}, access) ? [Watch.parse(watch)] : [];
      });
      return { watches: (await Promise.all(shown)).flat() };
    }),

    bus.serve(RemoveWatch, async ({ id }, tenant, access) => {
      await runs.checkAccess({ tenant, runId: id }, access);
      const removed = (await watches.read(keyOf(tenant, id))) !== undefined;
      await store.watches.remove(tenant, id);
      watches.forget(keyOf(tenant, id));
      return { removed };
    }),
  ];

  return {
    stops,
    async step() {
      const seenBefore = seen;
      seen = new Map();
      await allSettled((await store.watches.list()).map((watch) => step(watch, seenBefore)));
    },
  };
}
