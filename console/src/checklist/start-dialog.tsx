// What a checklist will ask, and on what terms, before anything is spent.
import { useState } from "preact/hooks";
import type { RunMode } from "#contracts";
import { Field } from "../parts/basics.tsx";
import { DecisionDialog, optionalNumber } from "../parts/forms.tsx";
import type { RunTerms } from "../parts/run-settings.tsx";
import { t } from "../words/index.ts";
import { modeFor } from "./mode.ts";
import { isFillable, type Picked } from "./start.ts";

const PREVIEWED_ROWS = 100;

interface Props {
  readonly picked: Picked;
  readonly terms: RunTerms;
  readonly onStart: (mode: RunMode, totalBudgetUsd: number | undefined) => Promise<void>;
  readonly onClose: () => void;
}

export function StartDialog({ picked: { file, rows }, terms, onStart, onClose }: Props) {
  const [mode, setMode] = useState(() => modeFor(file.name, terms.mode, terms.modes));
  return (
    <DecisionDialog
      title={file.name}
      confirm={t.checklist.start(rows.length)}
      onConfirm={(given) => onStart(mode, optionalNumber(given("total")))}
      onClose={onClose}
    >
      <ol class="list compact preview" tabIndex={0} aria-label={t.heading.checklist}>
        {rows.slice(0, PREVIEWED_ROWS).map(({ ref, question }, index) => (
          <li key={index}>
            <p>
              {ref && <span class="ref">{ref}</span>}
              {question}
            </p>
          </li>
        ))}
        {rows.length > PREVIEWED_ROWS && <li>…</li>}
      </ol>
      <div class="row" role="radiogroup" aria-label={t.heading.mode}>
        <b>{t.heading.mode}</b>
        {terms.modes.map((one) => (
          <label key={one} class="check">
            <input type="radio" name="mode" checked={one === mode} onChange={() => setMode(one)} />
            {t.mode[one]}
          </label>
        ))}
      </div>
      <p class="soft small">
        {terms.describe(rows.length, mode)}{" "}
        {mode === "extractive" && isFillable(file) && t.checklist.onlyQuotes}
      </p>
      {terms.isPaid(mode) && (
        <Field label={t.checklist.totalBudget}>
          <input name="total" type="number" min={0} step="any" />
        </Field>
      )}
    </DecisionDialog>
  );
}
