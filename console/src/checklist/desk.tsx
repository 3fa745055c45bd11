// Where a reviewer goes through the rows, by keyboard or by mouse.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Result } from "#contracts";
import { gridOf } from "#exports";
import { api, type Changes } from "../api.ts";
import { useAction } from "../hooks.ts";
import { Empty, Failure } from "../parts/basics.tsx";
import { useRole } from "../session.ts";
import { number, t } from "../words/index.ts";
import { EditDialog } from "./edit.tsx";
import { RowGrid, RowList } from "./overview.tsx";
import { usePlace } from "./place.ts";
import { RowPane } from "./row-pane.tsx";
import { groupOf, GROUPS, type Row } from "./rows.ts";

interface Props {
  readonly batch: string;
  readonly rows: readonly Row[];
  readonly query: URLSearchParams;
  readonly reload: () => void;
  readonly amend: (result: Result) => Promise<void>;
}

/** Flagged rows come first. A row keeps its place once it is approved, so the list holds still. */
function useFlaggedFirst(rows: readonly Row[]): Row[] {
  const flagged = useRef(new Set<string>()).current;
  for (const row of rows) if (groupOf(row) === "flagged") flagged.add(row.id);
  return rows.toSorted((a, b) => Number(flagged.has(b.id)) - Number(flagged.has(a.id)));
}

export function Desk({ batch, rows, query, reload, amend }: Props) {
  const mayDecide = useRole("reviewer");
  const [{ row: wanted, only }, moveTo] = usePlace(batch, query);
  /** The result as it was when the dialog opened, since that is what its reader decides on. */
  const [editing, setEditing] = useState<Result | undefined>(undefined);
  const { busy, error, run } = useAction();

  const grid = only ? undefined : gridOf(rows);
  const ordered = useFlaggedFirst(rows).filter((row) => !only || groupOf(row) === only);
  const shown = grid ? rows : ordered;
  const selected = shown.find(({ id }) => id === wanted) ?? shown[0];
  const result = selected?.result;
  const select = (row: Row | undefined) => row && moveTo({ row: row.id });
  const step = (by: number) => selected && select(shown[shown.indexOf(selected) + by]);

  async function decide({ id, version = 0 }: Result, changes: Changes = {}) {
    await api.decide(id, { ...changes, version }).then(amend, (error: unknown) => {
      reload();
      throw error;
    });
    step(1);
  }
  const accept = () => mayDecide && result && !busy && run(() => decide(result));
  const edit = () => mayDecide && setEditing(result);

  useLayoutEffect(() => {
    const keys: Record<string, () => unknown> = {
      j: () => step(1),
      k: () => step(-1),
      a: accept,
      e: edit,
    };
    function onKey(event: KeyboardEvent) {
      const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
      const isTyping =
        target instanceof Element && target.closest("input, textarea, select, dialog");
      // A key that is held down must not approve rows that nobody has read.
      if (!keys[key] || isTyping || ctrlKey || metaKey || altKey || (repeat && key === "a")) return;
      event.preventDefault();
      keys[key]();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  });

  const groups = Map.groupBy(rows, groupOf);
  const overview = { rows: shown, selected, onSelect: select };
  return (
    <div class="stack">
      <div class="row" role="group" aria-label={t.heading.status}>
        {GROUPS.filter((group) => groups.has(group) || group === only).map((group) => (
          <button
            key={group}
            class="chip"
            aria-pressed={group === only}
            onClick={() => moveTo({ only: group === only ? undefined : group })}
          >
            {t.checklist.groups[group]} <b>{number(groups.get(group)?.length ?? 0)}</b>
          </button>
        ))}
        <span class="grow" />
        <span class="soft small keys">{t.checklist.keys(mayDecide)}</span>
      </div>
      <Failure error={error} />
      {selected ? (
        <div class="split desk">
          {grid ? <RowGrid grid={grid} {...overview} /> : <RowList {...overview} />}
          <RowPane key={selected.id} row={selected}>
            {mayDecide && result && (
              <>
                <button class="primary" aria-keyshortcuts="a" disabled={busy} onClick={accept}>
                  {t.review.approve}
                </button>
                <button aria-keyshortcuts="e" onClick={edit}>
                  {t.checklist.edit}
                </button>
              </>
            )}
          </RowPane>
        </div>
      ) : (
        <Empty title={t.checklist.noneLeft} />
      )}
      {editing && (
        <EditDialog
          result={editing}
          choices={rows.find(({ id }) => id === editing.id)?.choices}
          onSave={(changes) => decide(editing, changes)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </div>
  );
}
