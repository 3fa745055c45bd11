import type { Worker } from "#bus";
import type { Access } from "#contracts";
import type { LocalModelSettings } from "#local-models";
import type { Store } from "#store";
import type { WebSettings } from "#web";
import type { Catalogue } from "../files/catalogue.ts";
import type { Listings } from "../files/listing.ts";
import type { Originals } from "../files/originals.ts";
import type { Visibility } from "../files/visibility.ts";
import type { Models } from "../search/models.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

export interface LibrarySettings {
  readonly localModels: LocalModelSettings;
  readonly web: WebSettings;
  /** Models that began to load before the library could start. */
  readonly loadingModels?: Models | undefined;
}

/** The parts of one library replica, which `service.ts` puts together. */
export interface Library {
  readonly worker: Worker;
  readonly store: Store;
  readonly settings: LibrarySettings;
  readonly snapshots: Snapshots;
  readonly catalogue: Catalogue;
  readonly listings: Listings;
  readonly originals: Originals;
  readonly visibleTo: (tenant: string, access: Access | undefined) => Visibility;
}
