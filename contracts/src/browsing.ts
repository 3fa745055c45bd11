// How a researcher learns what documents it has, and reads one.
import { z } from "zod";
import { defineCall } from "./define.ts";
import { Scope } from "./documents.ts";
import { Overview, OverviewRequest, Passage } from "./passages.ts";

export const GetOverview = defineCall(
  "internal.library.overview",
  "The documents in a scope, or those whose names have some words.",
  OverviewRequest.extend({
    scope: Scope,
    name: z.string().optional(),
    skip: z.int().min(0).default(0),
  }),
  Overview,
);

/** A name that fits no document in scope, or several, is refused as `invalid`. */
const OneDocument = z.object({ scope: Scope, document: z.string() });

export const GetOutline = defineCall(
  "internal.library.outline",
  "A document's sections and tables, in order, as many as fit in a message.",
  OneDocument,
  z.object({
    source: z.string(),
    sections: z.array(
      z.object({
        title: z.string(),
        chars: z.int(),
        page: z.int().optional(),
        rows: z.int().optional().describe("Present for a table"),
      }),
    ),
  }),
);

export const ReadSection = defineCall(
  "internal.library.section",
  "The passages of a section or a table, or of a whole document.",
  OneDocument.extend({
    section: z.string().optional().describe("Its number in the outline, or words of its title"),
  }),
  z.object({
    passages: z.array(Passage),
    next: z.int().optional().describe("The first section that was left out for its size"),
  }),
);
