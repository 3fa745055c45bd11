export type { Collection, Migration } from "./collection.ts";
export { Contact } from "./contact.ts";
export { keyOf, keysOf } from "./keys.ts";
export { openStore, type Store } from "./store.ts";
export { Versioned, type Rows } from "./versioned.ts";
export { loadDriver } from "./driver.ts";
