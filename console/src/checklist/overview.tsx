// The rows at a glance: a list, or a table of documents and questions.
import { useLayoutEffect, useRef } from "preact/hooks";
import { briefOf, type Grid } from "#exports";
import { Badge, Status } from "../parts/basics.tsx";
import { t } from "../words/index.ts";
import { groupOf, type Row } from "./rows.ts";

interface Props {
  readonly rows: readonly Row[];
  readonly selected: Row | undefined;
  readonly onSelect: (row: Row) => void;
}

export function RowBadge({ row }: { row: Row }) {
  const { status, result } = row;
  if (result?.changedSources) return <Badge tone="warn">{t.checklist.changed}</Badge>;
  if (result?.approval) return <Badge tone="good">{t.checklist.kinds[result.approval.kind]}</Badge>;
  if (status === "complete" && groupOf(row) === "flagged")
    return <Badge tone="warn">{t.checklist.groups.flagged}</Badge>;
  if (status === "complete") return <Badge tone="plain">{t.status.complete}</Badge>;
  return <Status status={status === "waiting" ? "queued" : status} />;
}

/** Keeps the selected row in view, without moving the page. */
function useScrollTo<Box extends HTMLElement>(selected: Row | undefined) {
  const box = useRef<Box>(null);
  useLayoutEffect(() => {
    const { scrollX, scrollY } = window;
    box.current
      ?.querySelector("[aria-current=true]")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
    scrollTo(scrollX, scrollY);
  }, [selected?.id]);
  return box;
}

export const RowList = ({ rows, selected, onSelect }: Props) => (
  <ul ref={useScrollTo<HTMLUListElement>(selected)} class="list overview" aria-label={t.nav.runs}>
    {rows.map((row) => (
      <li key={row.id} aria-current={row === selected}>
        <button class="grow" tabIndex={row === selected ? 0 : -1} onClick={() => onSelect(row)}>
          <span class="clamp">
            {row.ref && <span class="ref">{row.ref}</span>}
            {[row.document, row.question].filter(Boolean).join(": ")}
          </span>
          {row.result && <span class="excerpt clamp">{briefOf(row.result, t)}</span>}
        </button>
        <RowBadge row={row} />
      </li>
    ))}
  </ul>
);

export const RowGrid = ({ grid, rows, selected, onSelect }: Props & { grid: Grid }) => (
  <div ref={useScrollTo<HTMLDivElement>(selected)} class="table overview">
    <table aria-label={t.brief.grid}>
      <thead>
        <tr>
          {[t.brief.document, ...grid.questions].map((title, index) => (
            <th key={index} scope="col" title={title}>
              <span class="clamp">{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {grid.lines.map(({ document, cells }) => (
          <tr key={document}>
            <th scope="row">{document}</th>
            {cells.map((place = -1, index) => {
              const row = rows[place];
              return (
                <td key={index} aria-current={row === selected}>
                  {row && (
                    <button tabIndex={row === selected ? 0 : -1} onClick={() => onSelect(row)}>
                      {row.result && <span class="clamp">{briefOf(row.result, t)}</span>}
                      {groupOf(row) !== "open" && <RowBadge row={row} />}
                    </button>
                  )}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);
