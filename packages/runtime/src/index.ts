export * from "./batch.ts";
export * from "./clock.ts";
export * from "./errors.ts";
export * from "./lifecycle.ts";
export * from "./proxy.ts";
export * from "./rate.ts";
export * from "./text.ts";
export * from "./workers.ts";
