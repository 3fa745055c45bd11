// What of the library a caller may read. Without `collections` that is all, and nothing is looked up.
import type { Access, Scope } from "#contracts";
import { CotejoError } from "#runtime";
import type { Catalogue, OwnedEntry } from "./catalogue.ts";
import type { Listing, Listings } from "./listing.ts";

/** One caller's view. What it may not read is no different from what does not exist. */
export class Visibility {
  readonly tenant: string;
  readonly collections: readonly string[] | undefined;
  readonly #user: string | undefined;
  readonly #catalogue: Catalogue;
  readonly #listings: Listings;

  constructor(
    parts: { catalogue: Catalogue; listings: Listings },
    tenant: string,
    access?: Access,
  ) {
    this.tenant = tenant;
    this.collections = access?.collections;
    this.#user = access?.user;
    this.#catalogue = parts.catalogue;
    this.#listings = parts.listings;
  }

  async listing(scope?: Scope): Promise<Listing> {
    if (!scope) return this.#listings.get(this.tenant, undefined, this.collections);
    return this.#listings.get(this.tenant, await this.confined(scope));
  }

  /** The scope itself, or in place of the whole library, the sets of the caller's collections. */
  async confined(scope: Scope): Promise<Scope> {
    const { tenant, collections } = this;
    if (!collections) return scope;
    if (!scope) {
      const { files } = await this.listing();
      const sets = collections.map((name) =>
        this.#catalogue.setsOf(
          tenant,
          name,
          files.filter((file) => file.collections.includes(name)),
        ),
      );
      return (await Promise.all(sets)).flat();
    }
    const mayRead = await this.#reader();
    const checks = scope.map(async (id) => {
      const { files, owner } = await this.#catalogue.set(tenant, id);
      if (!files.every((file) => mayRead({ ...file, owner })))
        throw new CotejoError("not_found", `There is no document set ${id}.`);
    });
    await Promise.all(checks);
    return scope;
  }

  /** The versions with this text or these bytes that the caller may read. */
  async versionsWith(fields: { snapshot: string } | { original: { $in: string[] } }) {
    return (await this.#catalogue.versionsWith(this.tenant, fields)).filter(await this.#reader());
  }

  /** A web page or a tool's output is in no collection. Only a run that read it tells its hash. */
  async checkSnapshot(snapshot: string): Promise<void> {
    const { tenant } = this;
    if (!this.collections || (await (await this.listing()).snapshots()).has(snapshot)) return;
    const versions = await this.#catalogue.versionsWith(tenant, { snapshot });
    const isReadable =
      versions.length > 0
        ? versions.some(await this.#reader())
        : !(await this.#catalogue.parsedFiles.hasRow(tenant, snapshot));
    if (!isReadable) throw new CotejoError("not_found", `There is no snapshot ${snapshot}.`);
  }

  /** Any version of a document that is in one of its collections now, and its user's own files. */
  async #reader(): Promise<(entry: OwnedEntry) => boolean> {
    const origins = new Set((await this.listing()).files.map(({ origin }) => origin));
    return ({ origin, snapshot, owner }) => {
      if (owner !== undefined) return owner === this.#user;
      // The origin of one row of JSON Lines is its file's, then "#" and its id.
      const isRow =
        !snapshot &&
        Array.from(origin.matchAll(/#/g)).some(({ index }) => origins.has(origin.slice(0, index)));
      return origins.has(origin) || isRow;
    };
  }
}
