import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Bus } from "#bus";
import {
  FetchPage,
  FindSource,
  isWebAddress,
  LIMITS,
  ReadSnapshot,
  WEB_LIMITS,
  type Cited,
  type Effects,
  type ReplyOf,
  type Scope,
} from "#contracts";
import { Failure, Interrupted, type LeaseClient } from "#model";
import { clip } from "#runtime";
import { keyOf, type Store } from "#store";
import { sourceOf } from "#web";
import { refusal, type Ruling } from "../claim/case.ts";
import { joinPassages, suppliedText, type SourceText } from "../claim/source-text.ts";

const CACHED_CHARS = 32_000_000;
/** The first use of a big library loads all of its names. */
const LIBRARY_MS = 30_000;
/** On top of the library's own limit, for reading a page's bytes. */
const READING_MS = 90_000;
const FETCHES_AT_ONCE = 4;
const READS_OUTSIDE: Effects = { destructive: false, reach: "external", reversible: true };

type Whole = ReturnType<typeof joinPassages>;
type Found = ReplyOf<typeof FindSource>;

/** A source's text and why a part of it is missing, or the verdict that its absence means. */
export type Opened = { readonly of: SourceText; readonly gap?: string | undefined } | Ruling;

/** The whole texts of snapshots, which never change. Many checks cite the same few. */
export class WholeTexts {
  readonly #cache: LRUCache<string, Whole, { tenant: string; snapshot: string }>;

  constructor(bus: Bus, store: Store) {
    this.#cache = new LRUCache({
      maxSize: CACHED_CHARS,
      sizeCalculation: ({ text }) => Math.min(CACHED_CHARS / 2, text.length + 1),
      ignoreFetchAbort: true,
      async fetchMethod(_key, _stale, { context: { tenant, snapshot } }) {
        const passages = [];
        for (let from: number | undefined = 0; from !== undefined;) {
          const request: { snapshot: string; from: number } = { snapshot, from };
          const page = await bus.call(ReadSnapshot, tenant, request, LIBRARY_MS);
          passages.push(...page.passages);
          from = page.next;
        }
        return joinPassages(passages);
      },
    });
    store.erasing(this.#cache);
  }

  get(tenant: string, snapshot: string): Promise<Whole> {
    return this.#cache.forceFetch(keyOf(tenant, snapshot), { context: { tenant, snapshot } });
  }
}

/** Opens the sources of one check, each of them once. */
export function sourceOpener(bus: Bus, texts: WholeTexts, leases: LeaseClient, usual: Scope) {
  const { tenant } = leases.job;
  const opened = new Map<string, Promise<Opened>>();
  const inTurn = pLimit(FETCHES_AT_ONCE);

  async function fetch(url: string): Promise<Found> {
    const source = sourceOf(url);
    leases.report("fetch", source);
    const use = { name: "fetch", effects: READS_OUTSIDE, attempts: 1, input: { url: source } };
    // A dead link is the claim's fault. As a failure of the tool, a few would end the run.
    const page = await leases.tool(use, () =>
      bus.call(FetchPage, tenant, { url, query: "", limit: 1 }, WEB_LIMITS.fetchMs + READING_MS),
    );
    if (page.outcome === "failed") return { source, reason: page.reason };
    return { source: page.source, snapshot: page.passages[0]?.snapshot, reason: page.gap };
  }

  async function open(name: string, scope: Scope): Promise<Opened> {
    try {
      const { source, snapshot, title, reason } = isWebAddress(name)
        ? await inTurn(fetch, name)
        : await bus.call(FindSource, tenant, { scope, source: name }, LIBRARY_MS);
      if (!snapshot) {
        const named = reason?.includes(source) ? reason : `${clip(source, 200)}: ${reason}`;
        return refusal("source_unavailable", named);
      }
      return {
        of: { source, snapshot, title, ...(await texts.get(tenant, snapshot)) },
        gap: reason,
      };
    } catch (error) {
      if (!(error instanceof Interrupted || error instanceof Failure)) throw error;
      return refusal("not_checked", `The page was not fetched. ${error.message}`);
    }
  }

  return ({ text, source, set }: Cited): Promise<Opened> | Opened => {
    if (text !== undefined) {
      if (!text.trim()) return refusal("source_unavailable", "The supplied text is empty.");
      return { of: suppliedText(clip(source || "supplied text", LIMITS.nameChars), text) };
    }
    if (!source?.trim()) return refusal("uncited", "Its evidence has neither text nor source.");
    if (source.length > WEB_LIMITS.urlChars) {
      const reason = `The name of its source is over ${WEB_LIMITS.urlChars} characters.`;
      return refusal("source_unavailable", reason);
    }
    const key = `${set}/${source}`;
    const pending = opened.get(key) ?? open(source, set ? [set] : usual);
    opened.set(key, pending);
    return pending;
  };
}
