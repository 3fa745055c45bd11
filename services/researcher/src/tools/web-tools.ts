import { z } from "zod";
import { WEB_LIMITS } from "#contracts";
import { agentFailure } from "#model";
import { escapeTags } from "#runtime";
import type { Pages, Web } from "../sources/web.ts";
import type { Notebook } from "../state/notebook.ts";
import { Query } from "./built-in.ts";
import { defineTool, type Tool } from "./tool.ts";

/** The addresses that the model may fetch, with the pages that could not be read. */
export function showLinks(
  notebook: Notebook,
  urls: readonly string[],
  { gaps }: Pick<Pages, "gaps">,
): string {
  notebook.noteUrls(urls);
  notebook.noteGaps(gaps);
  const lines = urls.map((url) =>
    [url, gaps.find(({ source }) => source === url)?.reason].filter(Boolean).join(" "),
  );
  return urls.length > 0 ? `<links>\n${escapeTags(lines.join("\n"))}\n</links>` : "";
}

export const webTools = (web: Web): Tool[] => [
  defineTool({
    ...web.uses.search,
    description:
      "Searches the web, and shows passages of the first pages, with links to more. It may cost " +
      "money, so use it only for what the documents lack. The query leaves the organisation: put " +
      "nothing from the documents in it.",
    input: Query,
    async run({ query }, { notebook }) {
      const urls = await web.search(query);
      const pages = await web.readFirst(urls, query);
      return (
        `${notebook.show(pages.passages)}\n${showLinks(notebook, urls, pages)}`.trim() ||
        "The web search found nothing."
      );
    },
  }),

  defineTool({
    ...web.uses.fetch,
    description:
      "Shows the passages of one web page that best match a query. Use it for a link that you " +
      "were given, or to look for something else in a page that you have seen.",
    input: Query.extend({ url: z.string().max(WEB_LIMITS.urlChars) }),
    async run({ url, query }, { notebook }) {
      // A page could otherwise have the model send a document's text out inside an address.
      const { urls, passages } = notebook.notes;
      if (
        !urls.includes(url) &&
        !passages.some(({ source }) => source === url && /^https?:/.test(url))
      ) {
        throw agentFailure(
          "Only a link that you were given, or a page that you have seen, can be fetched.",
        );
      }
      const page = await web.fetch(url, query);
      notebook.noteGaps(page.gaps);
      return notebook.show(page.passages) || "The page has no text.";
    },
  }),
];
