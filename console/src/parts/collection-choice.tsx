import { useState } from "preact/hooks";
import type { ListedDocument } from "#contracts";
import { collectionTitleOf } from "#wording";
import { useMe } from "../session.ts";
import { t } from "../words/index.ts";

/** What a form's run searches. The choice is kept, so that the next question searches the same. */
export function CollectionChoice({ files = [] }: { files: readonly ListedDocument[] | undefined }) {
  const key = `collection:${useMe().tenant}/${useMe().user}`;
  const [chosen, setChosen] = useState(() => localStorage.getItem(key) ?? "");
  // One that has gone stays chosen, and is refused by name. Else everything would be searched.
  const names = new Set([...files.flatMap(({ collections }) => collections), chosen]);
  names.delete("");
  if (names.size === 0) return null;
  const options = [...names]
    .map((name) => ({ name, title: collectionTitleOf(name) }))
    .sort((a, b) => a.title.localeCompare(b.title));
  return (
    <select
      name="collection"
      aria-label={t.heading.collection}
      value={chosen}
      onInput={({ currentTarget: { value } }) => {
        localStorage.setItem(key, value);
        setChosen(value);
      }}
    >
      <option value="">{t.ask.wholeLibrary}</option>
      {options.map(({ name, title }) => (
        <option key={name} value={name}>
          {title}
        </option>
      ))}
    </select>
  );
}
