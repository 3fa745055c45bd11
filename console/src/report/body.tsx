import type { ComponentChildren } from "preact";
import type { Result, Section as Written, Statement } from "#contracts";
import { Section } from "../parts/basics.tsx";
import { t } from "../words/index.ts";

/** A sentence or a cell, as a link to its evidence. */
type Cite = (statement: Statement) => ComponentChildren;

export const ReportBody = ({ result, cite }: { result: Result; cite: Cite }) => (
  <>
    {result.summary && result.summary.length > 0 && (
      <Section title={t.heading.summary}>
        <p class="answer">{result.summary.map(cite)}</p>
      </Section>
    )}
    {result.sections?.map((section, index) => (
      <Section key={index} title={section.heading}>
        {section.table && <Table table={section.table} label={section.heading} cite={cite} />}
        <Sentences section={section} cite={cite} />
      </Section>
    ))}
  </>
);

function Sentences({ section, cite }: { section: Written; cite: Cite }) {
  const { sentences, layout, table } = section;
  if (sentences.length === 0) return table ? null : <p class="soft">{t.nothingFound}</p>;
  if (layout === "prose") return <p class="answer">{sentences.map(cite)}</p>;
  return (
    <ul class="list">
      {sentences.map((statement, index) => (
        <li key={index}>
          <p>
            {statement.question && <b>{statement.question} </b>}
            {cite(statement)}
          </p>
        </li>
      ))}
    </ul>
  );
}

const Table = (props: { table: NonNullable<Written["table"]>; label: string; cite: Cite }) => (
  <div class="table written" tabIndex={0} role="group" aria-label={props.label}>
    <table>
      <thead>
        <tr>
          {[props.table.corner, ...props.table.columns].map((heading, index) => (
            <th key={index} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.table.rows.map(({ label, cells }, row) => (
          <tr key={row}>
            <th scope="row">{label}</th>
            {cells.map((cell, column) => (
              <td key={column}>{cell ? props.cite(cell) : "—"}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);
