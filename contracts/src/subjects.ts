import { z } from "zod";
import { collectionNameOf } from "./wording/collection-names.ts";

export const SUBJECT_ROOT = "cotejo.v1";

const NAME = /^[A-Za-z0-9_-]{1,64}$/;

/** A tenant or an id. Nothing else may become a token of a subject. */
export const Name = z.string().regex(NAME, "must be 1 to 64 letters, digits, '_' or '-'");

/** A request may give a collection's title, such as "Políticas RRHH", in place of its name. */
export const CollectionName = z.preprocess(
  (given: string) => (typeof given === "string" ? collectionNameOf(given) : given),
  z
    .string()
    .regex(NAME, "must be 1 to 64 letters, digits, spaces, '_' or '-', and fewer with accents"),
);

export const Role = z.enum(["gatekeeper", "researcher", "critic", "library", "memory"]);
export type Role = z.infer<typeof Role>;

/** Only local mode needs the answerer. It is no `Role`, since released clients refuse a new one. */
export type Service = Role | "answerer";
export const SERVICES: readonly Service[] = [...Role.options, "answerer"];

export interface RunAddress {
  readonly tenant: string;
  readonly runId: string;
}

export function subjectOf({ path }: { path: string }, tenant: string, runId?: string): string {
  return `${SUBJECT_ROOT}.${Name.parse(tenant)}.${path.replace("{id}", () => Name.parse(runId))}`;
}

/** The subject for every tenant and run. */
export function patternOf({ path }: { path: string }): string {
  return `${SUBJECT_ROOT}.*.${path.replace("{id}", "*")}`;
}

/** The tenant and run tokens of a received subject. They are not validated yet. */
export function tokensOf({ path }: { path: string }, subject: string) {
  const [, , tenant = "", ...rest] = subject.split(".");
  return { tenant, runId: rest[path.split(".").indexOf("{id}")] };
}
