import type { Result } from "#contracts";
import { spelledValue } from "#exports";
import type { Changes } from "../api.ts";
import { Field } from "../parts/basics.tsx";
import { DecisionDialog, type Fields } from "../parts/forms.tsx";
import { t } from "../words/index.ts";

interface Props {
  readonly result: Result;
  readonly choices: readonly string[] | undefined;
  readonly onSave: (changes: Changes) => Promise<unknown>;
  readonly onClose: () => void;
}

export function EditDialog({
  result: { question, short, approval },
  choices,
  onSave,
  onClose,
}: Props) {
  const value = short?.value ?? short?.suggestion ?? "";
  const save = (fields: Fields) =>
    onSave({
      answer: fields("answer") || undefined,
      comment: fields("comment") || undefined,
      quotes: fields("quote")
        ? [{ quote: fields("quote"), source: fields("source") || undefined }]
        : undefined,
      own: fields("own") ? true : undefined,
    });
  return (
    <DecisionDialog title={question} confirm={t.checklist.save} onConfirm={save} onClose={onClose}>
      <Field label={t.heading.answer}>
        <input
          name="answer"
          list="choices"
          autocomplete="off"
          defaultValue={spelledValue(value, t)}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
        <datalist id="choices">
          {(choices ?? [t.short.yes, t.short.no]).map((choice) => (
            <option key={choice} value={choice} />
          ))}
        </datalist>
      </Field>
      {(["comment", "quote", "source"] as const).map((name) => (
        <Field key={name} label={t.checklist.fields[name]}>
          <input
            name={name}
            autocomplete="off"
            defaultValue={name === "comment" ? approval?.comment : ""}
          />
        </Field>
      ))}
      <label class="check">
        <input type="checkbox" name="own" />
        {t.checklist.fields.own}
      </label>
      <p class="soft small">{t.checklist.editNote}</p>
    </DecisionDialog>
  );
}
