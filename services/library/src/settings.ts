import type { LibrarySettings } from "./api/library.ts";
import { Models } from "./search/models.ts";

/** Settings with which the library finds its models loading already. */
export function withModelsLoading<Settings extends LibrarySettings>(settings: Settings): Settings {
  const loadingModels = new Models(settings.localModels);
  loadingModels.prepareToSearch();
  return { ...settings, loadingModels };
}
