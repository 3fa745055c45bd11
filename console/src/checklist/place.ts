// The selected row and the filter. They are in the address, and are restored on coming back.
import { useEffect } from "preact/hooks";
import { followAddress, linkTo } from "../router.ts";
import { GROUPS, type Group } from "./rows.ts";

export interface Place {
  readonly row?: string | undefined;
  readonly only?: Group | undefined;
}

export function usePlace(batch: string, query: URLSearchParams) {
  const key = `place:${batch}`;
  const given = query.size > 0 ? query : new URLSearchParams(localStorage.getItem(key) ?? "");
  useEffect(() => localStorage.setItem(key, given.toString()), [given.toString()]);
  const place: Place = {
    row: given.get("row") ?? undefined,
    only: GROUPS.find((group) => group === given.get("only")),
  };
  function moveTo(change: Place): void {
    // Otherwise an empty address would bring the last place back.
    localStorage.removeItem(key);
    history.replaceState(null, "", linkTo(`checklists/${batch}`, { ...place, ...change }));
    followAddress();
  }
  return [place, moveTo] as const;
}
