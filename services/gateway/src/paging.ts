import { z } from "zod";
import type { Fields, Route } from "./route.ts";

const Page = z.looseObject({ next: z.string().optional() });
const Item = z.object({ id: z.string() });

/** The contracts page in three ways. A route's input shows which, if any. */
export const pagingOf = ({ method, schema }: Route) =>
  (["cursor", "skip", "after"] as const).find(
    (field) => method === "GET" && schema.properties?.[field],
  );

/** The path and query of the page after this one, if there may be one. */
export function nextPage(route: Route, url: URL, input: Fields, reply: unknown) {
  const field = pagingOf(route);
  if (!field) return undefined;
  const page = Page.parse(reply);
  const items = Object.values(page).find((value): value is unknown[] => Array.isArray(value)) ?? [];
  const value = {
    cursor: page.next,
    skip: items.length > 0 ? String(Number(input.skip) + items.length) : undefined,
    after: items.length === input.limit ? Item.safeParse(items.at(-1)).data?.id : undefined,
  }[field];
  if (value === undefined) return undefined;
  const query = new URLSearchParams(url.search);
  query.set(field, value);
  return `${url.pathname}?${query.toString()}`;
}
