import { queryString, type Query } from "./http.ts";
import { Store } from "./store.ts";

export interface Route {
  readonly page: string;
  readonly id: string | undefined;
  readonly query: URLSearchParams;
  /** Grows each time that a link is followed, even to the address that is open. */
  readonly visit: number;
}

let visits = 0;

function current(): Route {
  const [path = "", search] = location.hash.split("?");
  const [, page = "", id] = path.split("/");
  return { page, id, query: new URLSearchParams(search), visit: ++visits };
}

export const route = new Store(current());
export const followAddress = () => route.set(current());

export const linkTo = (path: string, query?: Query) => `#/${path}${queryString(query)}`;

export const go = (path: string, query?: Query) => location.assign(linkTo(path, query));
