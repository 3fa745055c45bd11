import { useRef, useState } from "preact/hooks";
import type { Result } from "#contracts";
import { withChangedSources, type ShownResult } from "#exports";
import { api } from "../api.ts";
import { useEvents, useLoad } from "../hooks.ts";
import { loadChecklist } from "./rows.ts";

const isNewer = (one: Result, other: Result | undefined) =>
  (one.version ?? 0) > (other?.version ?? 0);

/** A checklist that follows its changes. A decision changes one row, and the others are not read again. */
export function useChecklist(id: string) {
  const known = useRef(new Map<string, Result>()).current;
  const wasConnected = useRef(false);
  const loaded = useLoad(() => loadChecklist(id, known), [id]);
  const [amended, setAmended] = useState<Record<string, ShownResult>>({});

  async function amend(result: Result) {
    const [shown = result] = await withChangedSources([result], api.standing).catch(() => []);
    setAmended((all) => (isNewer(shown, all[shown.id]) ? { ...all, [shown.id]: shown } : all));
  }
  function reload() {
    known.clear();
    loaded.reload();
  }

  const rows = loaded.value?.rows.map((row) => {
    const result = amended[row.id];
    return result && isNewer(result, row.result) ? { ...row, status: result.status, result } : row;
  });
  useEvents("events", (type, data) => {
    const isOurs = rows?.some((row) => row.id === (data as Result).id) ?? true;
    if (type === "amended") return isOurs && void amend(data as Result);
    if (type === "ready" && wasConnected.current) return reload();
    wasConnected.current = true;
    if (type === "ready" || !rows?.every(({ result }) => result) || !loaded.value?.batch?.result)
      loaded.reload();
  });
  return { ...loaded, value: loaded.value && rows && { ...loaded.value, rows }, reload, amend };
}
