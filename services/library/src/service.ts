import type { Worker } from "#bus";
import { GetSourceSize } from "#contracts";
import type { Stop } from "#runtime";
import type { Store } from "#store";
import { Catalogue } from "./catalogue.ts";
import { serveCited } from "./cited-api.ts";
import { serveDocuments } from "./documents-api.ts";
import type { LibrarySettings } from "./library.ts";
import { Listings } from "./listing.ts";
import { Models } from "./models.ts";
import { servePassages } from "./passages-api.ts";
import { Snapshots } from "./snapshots.ts";
import { serveStanding } from "./standing-api.ts";
import { serveToolOutputs } from "./tool-outputs.ts";
import { serveWeb } from "./web-api.ts";

/** Settings with which the library finds its models loading already. */
export function withModelsLoading<Settings extends LibrarySettings>(settings: Settings): Settings {
  const loadingModels = new Models(settings.localModels);
  loadingModels.prepareToSearch();
  return { ...settings, loadingModels };
}

export async function startLibrary(
  worker: Worker,
  store: Store,
  settings: LibrarySettings,
): Promise<Stop[]> {
  const snapshots = await Snapshots.open(store);
  const catalogue = await Catalogue.open(store, snapshots);
  const library = {
    worker,
    store,
    settings,
    snapshots,
    catalogue,
    listings: new Listings(catalogue),
  };
  const served = await Promise.all([
    serveDocuments(library),
    servePassages(library),
    serveWeb(library),
  ]);
  return [
    ...served.flat(),
    ...serveCited(library),
    serveToolOutputs(library),
    ...serveStanding(library),
    worker.bus.serve(GetSourceSize, async ({ snapshot }, tenant) => ({
      chars: (await snapshots.get(tenant, snapshot))?.at(-1)?.end ?? 0,
    })),
  ];
}
