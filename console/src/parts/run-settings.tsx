// What the forms that start a question or a report have in common.
import type { RunMode } from "#contracts";
import { api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { dollars, t } from "../words/index.ts";
import { Field, type Parent } from "./basics.tsx";
import { optionalNumber, Options, type Fields } from "./forms.tsx";

/** With no provider, a question is answered by extraction, and a report by the local model. */
const MODES = {
  runLimitUsd: ["agent", "extractive", "local"],
  reportLimitUsd: ["agent", "local", "extractive"],
} as const;

/** The mode that a form's run would have, and what it could cost under one of the tenant's limits. */
export function useRunTerms(fields: Fields, limit: keyof typeof MODES) {
  const { value, error, reload } = useLoad(() => Promise.all([api.mode(), api.budget()]), []);
  const [provider, budget] = value ?? [];
  const modes = MODES[limit].filter((one) => one !== "agent" || provider?.mode === "agent");
  const mode = modes.find((one) => one === fields("mode")) ?? modes[0] ?? "extractive";
  const isAgent = provider !== undefined && mode === "agent";
  const limitUsd = budget?.[limit];
  const each = Math.min(optionalNumber(fields("budget")) ?? Infinity, limitUsd ?? 0);
  const left = Math.max(0, (budget?.limitUsd ?? 0) - (budget?.spentUsd ?? 0));

  const isPaid = (chosen: RunMode) => chosen === "agent" || fields("web") !== "";
  /** Where text will go, and the most that it can cost. */
  const describe = (runs: number, chosen: RunMode = mode) =>
    [
      chosen === "agent"
        ? t.ask.agent(provider?.model ?? "", provider?.provider ?? "")
        : t.ask[chosen],
      chosen === "agent" && provider?.decider && t.ask.decider(provider.decider),
      fields("web") && t.ask.webNote,
      isPaid(chosen) ? t.ask.atMost(dollars(Math.min(each * runs, left))) : t.ask.free,
    ]
      .filter(Boolean)
      .join(" ");

  return { provider, modes, mode, isAgent, limitUsd, isPaid, describe, error, reload };
}

export type RunTerms = ReturnType<typeof useRunTerms>;

export const settingsOf = (fields: Fields, mode: RunMode) => ({
  mode,
  budgetUsd: optionalNumber(fields("budget")),
  web: fields("web") ? true : undefined,
  collection: fields("collection") || undefined,
});

interface Props extends Parent {
  readonly terms: RunTerms;
  readonly budgetLabel: string;
}

export const RunSettings = ({ terms, budgetLabel, children }: Props) => (
  <details>
    <summary>{t.ask.options}</summary>
    <div class="fields">
      <Field label={budgetLabel}>
        <input
          name="budget"
          type="number"
          min={0}
          step="any"
          placeholder={String(terms.limitUsd ?? "")}
        />
      </Field>
      {terms.provider && (
        <Field label={t.heading.mode}>
          <select name="mode">
            <Options of={Object.fromEntries(terms.modes.map((one) => [one, t.mode[one]]))} />
          </select>
        </Field>
      )}
      {children}
      <label class="check">
        <input type="checkbox" name="web" />
        {t.ask.web}
      </label>
    </div>
  </details>
);
