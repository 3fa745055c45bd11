import { day, t } from "../words/index.ts";

interface Props {
  readonly title: string;
  readonly note: string;
  /** The figure for the whole period. */
  readonly overall: number | null | undefined;
  readonly points: readonly { readonly day: string; readonly value: number | null | undefined }[];
  readonly format: (value: number) => string;
  /** The top of the scale. When absent, the highest value. */
  readonly top?: number;
}

/** A figure, and a column for each day. A day with no runs has no column, and zero has a sliver. */
export function Chart({ title, note, overall, points, format, top }: Props) {
  const highest = top ?? Math.max(0, ...points.map(({ value }) => value ?? 0));
  const shown = (value: number | null | undefined) =>
    typeof value === "number" ? format(value) : "–";
  const [first, last] = [points[0], points.at(-1)];
  return (
    <figure class="card chart">
      <figcaption>
        <h3>{title}</h3>
        <strong>{shown(overall)}</strong>
        <p class="soft small">{note}</p>
      </figcaption>
      <span class="scale">{highest > 0 ? format(highest) : "\u00A0"}</span>
      <div class="columns" role="img" aria-label={t.operations.chart(title)}>
        {points.map(({ day: date, value }) => (
          <div key={date} title={`${day(date)}: ${shown(value)}`}>
            {typeof value === "number" && (
              <i style={{ height: `${(100 * value) / (highest || 1)}%` }} />
            )}
          </div>
        ))}
      </div>
      <div class="row scale">
        <span class="grow">{first && day(first.day)}</span>
        <span>{last && day(last.day)}</span>
      </div>
    </figure>
  );
}
