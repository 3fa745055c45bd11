import type { Worker } from "#bus";
import { GetSourceSize } from "#contracts";
import type { Stop } from "#runtime";
import type { Store } from "#store";
import { Catalogue } from "./files/catalogue.ts";
import { serveAdding } from "./api/adding.ts";
import { serveCited } from "./api/cited.ts";
import { serveDocuments } from "./api/documents.ts";
import type { Library, LibrarySettings } from "./api/library.ts";
import { Listings } from "./files/listing.ts";
import { Originals } from "./files/originals.ts";
import { servePassages } from "./api/passages.ts";
import { servePurging } from "./api/purging.ts";
import { Snapshots } from "./snapshots/snapshots.ts";
import { serveStanding } from "./api/standing.ts";
import { serveToolOutputs } from "./api/tool-outputs.ts";
import { serveWeb } from "./api/web.ts";
import { Visibility } from "./files/visibility.ts";

export async function startLibrary(
  worker: Worker,
  store: Store,
  settings: LibrarySettings,
): Promise<Stop[]> {
  const snapshots = await Snapshots.open(store);
  const catalogue = await Catalogue.open(store, snapshots);
  const listings = new Listings(catalogue);
  const library: Library = {
    worker,
    store,
    settings,
    snapshots,
    catalogue,
    listings,
    visibleTo: (tenant, access) => new Visibility({ catalogue, listings }, tenant, access),
    originals: await Originals.open(store),
  };
  const served = await Promise.all([
    serveAdding(library),
    servePassages(library),
    serveWeb(library),
    servePurging(library),
  ]);
  return [
    ...served.flat(),
    ...serveDocuments(library),
    ...serveCited(library),
    serveToolOutputs(library),
    ...serveStanding(library),
    worker.bus.serve(GetSourceSize, async ({ snapshot }, tenant) => ({
      chars: (await snapshots.get(tenant, snapshot))?.at(-1)?.end ?? 0,
    })),
  ];
}
