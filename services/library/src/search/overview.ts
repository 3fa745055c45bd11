// What a scope holds, for a model that cannot see it.
import { posix } from "node:path";
import type { Overview, OverviewRequest } from "#contracts";
import { clip, inOneMessage, invalid } from "#runtime";
import { dateOf, fold } from "#search";
import { countsOf } from "../files/source-names.ts";
import { passagesOf, type Member, type SearchIndex } from "./search-index.ts";

const GROUPS = 6;
const SUGGESTED_NAMES = 8;
/** The range of a big scope's dates is that of an even sample. */
const DATED_DOCUMENTS = 200;

const charsOf = ({ document }: Member) => document.passages.at(-1)?.end ?? 0;

/** Keeps what was worked out from an index or its member, which never change. */
function remembered<Key extends object, Value>(compute: (key: Key) => Value) {
  const known = new WeakMap<Key, Value>();
  return (key: Key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as Value);
}

const entryOf = remembered((member: Member): Overview["documents"][number] => {
  const { source, document } = member;
  const [first, last] = [document.passages[0], document.passages.at(-1)];
  const heading = first?.heading || document.title;
  return {
    source,
    title: clip(document.title || heading.replace(/ > .*/s, ""), 80),
    date: dateOf(source, { heading, text: first?.text ?? "" }),
    chars: charsOf(member),
    pages: last?.structure?.marks.at(-1)?.page ?? last?.page,
  };
});

const summaryOf = remembered((members: readonly Member[]) => {
  const step = Math.ceil(members.length / DATED_DOCUMENTS);
  const sample = members.filter((_, index) => index % step === 0);
  const dates = sample.flatMap((member) => entryOf(member).date ?? []).sort();
  const groups = members.map(({ source, fileName, document }) => {
    if (document.rowId !== undefined) return fileName;
    return `${source.includes("/") ? `${source.split("/")[0]}/` : ""}*${posix.extname(source)}`;
  });
  return {
    count: members.length,
    chars: members.reduce((sum, member) => sum + charsOf(member), 0),
    groups: [...countsOf(groups)]
      .sort((a, b) => b[1] - a[1])
      .slice(0, GROUPS)
      .map(([name, count]) => ({ name, count })),
    earliest: dates[0],
    latest: dates.at(-1),
  };
});

export function overviewOf(
  members: readonly Member[],
  { limit, wholeChars, skip = 0 }: OverviewRequest & { skip?: number },
): Overview {
  const summary = summaryOf(members);
  const all = summary.chars <= wholeChars ? members.flatMap((member) => passagesOf(member)) : [];
  return {
    ...summary,
    documents: members.slice(skip, skip + limit).map(entryOf),
    // A search's hits travel in the same message.
    whole: inOneMessage([...all, ...all]).length === 2 * all.length ? all : [],
  };
}

const wordsIn = (name: string) => fold(name).match(/[\p{L}\p{N}]+/gu) ?? [];

export function membersNamed({ members }: SearchIndex, name: string): Member[] {
  const words = wordsIn(name);
  return members.filter(({ source, document }) => {
    const label = fold(`${source} ${document.title}`);
    return words.every((word) => label.includes(word));
  });
}

/** Models drop a name's folder, extension or capitals. One that could mean two is never guessed. */
export function memberCalled(searchIndex: SearchIndex, name: string): Member {
  const { members } = searchIndex;
  const exact = members.find(({ source }) => source === name);
  if (exact) return exact;
  const near = wordsIn(name).length > 0 ? membersNamed(searchIndex, name) : [];
  const same = near.filter(({ source }) =>
    [source, posix.basename(source), posix.parse(source).name].map(fold).includes(fold(name)),
  );
  const [only, another] = same.length > 0 ? same : near;
  if (only && !another) return only;
  const names = (only ? near : members).slice(0, SUGGESTED_NAMES).map(({ source }) => source);
  const problem = only ? "Several documents have that name" : "No document has that name";
  throw invalid(`${problem}.${names.length > 0 ? ` Give one such as: ${names.join(", ")}` : ""}`);
}
