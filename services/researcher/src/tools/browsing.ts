// Tools with which a model finds its way among the documents in scope.
import { z } from "zod";
import type { OverviewRequest } from "#contracts";
import { Failure, type LeaseClient } from "#model";
import { escapeTags, plural } from "#runtime";
import { lineOf, NAMED_DOCUMENTS, sizeOf } from "../context/library.ts";
import type { Sources } from "../sources/sources.ts";
import { defineTool, DocumentName, optional, READS_TENANT } from "./tool.ts";

const output = (lines: readonly string[]) => `<output>\n${escapeTags(lines.join("\n"))}\n</output>`;

export const listDocuments = defineTool({
  name: "list_documents",
  description: "Lists the user's documents, with their dates and sizes.",
  input: z.object({
    name: optional(z.string()).describe("Only those with these words in their name"),
    skip: optional(z.coerce.number().min(0)),
  }),
  effects: READS_TENANT,
  async run({ name, skip = 0 }, { sources }) {
    const request = { name, skip: Math.floor(skip), limit: NAMED_DOCUMENTS };
    const { documents, count } = await sources.overview(request);
    if (documents.length === 0) return "No such documents. To look inside documents, use search.";
    const shown = request.skip + documents.length;
    const more = shown < count ? [`${count - shown} more: call again with skip ${shown}.`] : [];
    return output([...documents.map(lineOf), ...more]);
  },
});

/** For a first prompt, which can do without it. */
export const overviewFor = (sources: Sources, leases: LeaseClient, request: OverviewRequest) =>
  leases
    .tool({ ...listDocuments, input: {} }, () => sources.overview(request))
    .catch((error: unknown) => (error instanceof Failure ? undefined : Promise.reject(error)));

export const outline = defineTool({
  name: "outline",
  description: "Lists the sections and tables of one document, with their numbers.",
  input: z.object({ document: DocumentName }),
  effects: READS_TENANT,
  async run({ document }, { sources }) {
    const { source, sections } = await sources.outline(document);
    const lines = sections.map(({ title, chars, page, rows }, index) => {
      const size = rows === undefined ? sizeOf(chars) : `a table of ${plural(rows, "row")}`;
      return `${index + 1}. ${title} (${page ? `page ${page}, ` : ""}${size})`;
    });
    return output([source, ...lines]);
  },
});

export const readSection = defineTool({
  name: "read_section",
  description: "Shows one section or table of a document. With no section, shows the document.",
  input: z.object({
    document: DocumentName,
    section: optional(z.coerce.string().trim()).describe("Its number in the outline, or its title"),
  }),
  effects: READS_TENANT,
  async run({ document, section }, { sources, notebook }) {
    const { passages, next } = await sources.section(document, section);
    return notebook.show(passages) + (next ? `\nIt goes on in section ${next}.` : "");
  },
});
