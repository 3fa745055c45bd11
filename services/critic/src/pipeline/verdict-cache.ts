import type { Job } from "#bus";
import { currentDate, digest, retryOnOutage } from "#runtime";
import { keyOf, keysOf, type Collection, type Store } from "#store";
import { sourceOf, type Case, type Ruling } from "../claim/case.ts";

const KEPT_SECONDS = 30 * 24 * 60 * 60;

/** Whatever made a verdict: the versions of its rules, models and prompt, and their settings. */
export type CheckerVersion = readonly (string | boolean)[];

type Stored = Ruling & { readonly at: Date };

/** Verdicts that took a model, so that no tenant waits or pays for the same one twice. */
export class VerdictCache {
  readonly #rows: Collection<Stored>;

  private constructor(rows: Collection<Stored>) {
    this.#rows = rows;
  }

  static async open(store: Store): Promise<VerdictCache> {
    const rows = await store.collection<Stored>({
      name: "critic_verdicts",
      indexes: [{ key: { at: 1 }, expireAfterSeconds: KEPT_SECONDS }],
      migrations: [
        (old) => ({
          ...old,
          score: Number(old.verdict === "supported"),
          spans: [],
          at: currentDate(),
        }),
      ],
    });
    return new VerdictCache(rows);
  }

  async get({ tenant }: Job, one: Case, version: CheckerVersion): Promise<Ruling | undefined> {
    const stored = await this.#rows.get(keyFor(tenant, one, version));
    if (!stored) return undefined;
    const { at: _at, ...ruling } = stored;
    return ruling;
  }

  async clear(tenant: string): Promise<void> {
    await this.#rows.removeAll(keysOf(tenant));
  }

  async keep(job: Job, one: Case, version: CheckerVersion, ruling: Ruling): Promise<void> {
    // The outage or the empty budget behind it may be over by the next time.
    if (ruling.verdict === "not_checked") return;
    const key = keyFor(job.tenant, one, version);
    await retryOnOutage(() => this.#rows.insert(key, { ...ruling, at: currentDate() }), job);
  }
}

function keyFor(
  tenant: string,
  { claim, context, citations }: Case,
  version: CheckerVersion,
): string {
  const cited = citations.map((citation) => {
    const { source, snapshot, parts, text } = citation.of;
    // A ruling's spans count from the start of the text, which may be an excerpt.
    const stretch = [parts[0]?.offset, text.length];
    return [
      // The judge reads the name, which may be all that says whom or when a text is about.
      source,
      snapshot,
      stretch,
      citation.quote?.start,
      citation.quote?.end,
      sourceOf(citation).heading,
    ];
  });
  return keyOf(tenant, digest([version, claim, context?.before, context?.question, cited]));
}
