import { formatOf } from "#contracts";
import { clip, oneLine } from "#runtime";
import { fold } from "#search";
import { hasYear, workFinder, type FindWork } from "./author-year.ts";
import { hrefOf, leadsToSource, markdown, type Target, type Token } from "./markdown.ts";

const LIST_TITLE =
  /^[#*_\s]*(?:\d+\.? )?(?:(?:key|main|cited) )?(?:references?|sources?|citations|bibliography|works cited|(?:foot|end)notes|referencias|fuentes|citas|bibliografia|notas al pie)(?: (?:cited|consulted|used|consultadas|citadas|bibliograficas))?[*_:#\s]*$/;
/** `[1] …`, `[1]: …`, `- [1] …` or `[^note]: …`. */
const BRACKETED = /^ {0,3}(?:[-*+] +)?\**\\?\[(\d{1,3}|\^[^\]\s]+)\\?\]\**(:|(?=\s))\s*(.*)$/;
const NUMBERED = /^ {0,3}(\d{1,3})[.)]\s+(.*)$/;
/** "Lee, A. (2021). …" or "Lee, Ana. 2021. …", as opposed to a sentence that has a year. */
const WORK =
  /^\s*(?:[-*+] +)?[*_[]*\p{L}.{0,300}?(?:\((?:\d{4}[a-z]?|n\.d\.|s\. ?f\.)[^)]{0,30}\)[.,:*_]|\. \(?\d{4}[a-z]?[.)]|[^\p{Ll}]\p{Lu}\.,? \(?\d{4}|\(\d{4}[a-z]?\) [*_["'“‘]?\p{Lu})/u;
const ONLY_SOURCE = /^(?:\[[^\]]*\]\([^)]*\)|\S+)\s*$/;
const BREAK = /^\s*$|^[-=*_]{3}/;
const FILE_NAME =
  /(?<![^\s"'“”‘’«»()<>,;])[^\s"'“”‘’«»()<>,;]+\.[a-z][a-z\d]{0,7}(?![\p{L}\p{N}/])/giu;

/** Room for a title and the longest address that can be fetched. */
const ENTRY_CHARS = 3_000;

export interface References {
  /** The report with its reference list blanked, so that every other line keeps its number. */
  readonly body: string;
  readonly targetOf: (label: string) => Target;
  readonly has: (label: string) => boolean;
  /** Absent unless the list has entries with a year. */
  readonly findWork?: FindWork | undefined;
}

/**
 * Takes numbered references and footnotes out of a report. Markdown alone would read `[1][2]` as
 * one link, to the second source.
 */
export function splitReferences(text: string): References {
  const links = {};
  const { entries, taken } = entriesIn(text.split("\n"), markdown.parse(text, links));
  const targetOfEntry = (entry: string): Target =>
    targetIn(entry, links) ?? { address: clip(oneLine(entry), 200), linked: false };
  const targetOf = (label: string): Target => {
    const all = entries.filter((entry) => entry.label === label.toLowerCase());
    const sure = all.filter(({ guessed }) => !guessed);
    const [entry, second] = new Set((sure.length > 0 ? sure : all).map((one) => one.text));
    if (entry === undefined) return { broken: `The report has no reference [${label}].` };
    if (second !== undefined) return { broken: `The report has two references [${label}].` };
    return targetOfEntry(entry);
  };
  const works = entries
    .filter(({ text }) => hasYear(text))
    .map(({ text }) => ({ text, target: targetOfEntry(text) }));
  const targets = new Map(
    [...new Set(entries.map(({ label }) => label))].map((one) => [one, targetOf(one)]),
  );
  return {
    body: text
      .split("\n")
      .map((line, at) => (taken.has(at) ? "" : line))
      .join("\n"),
    findWork: works.length > 0 ? workFinder(works) : undefined,
    has: (label) => targets.has(label),
    targetOf: (label) => targets.get(label) ?? targetOf(label),
  };
}

interface Entry {
  /** Empty in a list that goes by authors and years. */
  readonly label: string;
  text: string;
  /** It is in a list with no title, which may be one of something else. */
  readonly guessed?: boolean;
  /** Its line, if it names no file or page, and so may be a sentence that opens with a marker. */
  readonly proseAt?: number | undefined;
}

/** The entries, and the indexes of the lines that they and their list's title take up. */
function entriesIn(lines: readonly string[], tokens: readonly Token[]) {
  const headings = new Map<number, number>();
  const code = new Set<number>();
  for (const { type, tag, map } of tokens) {
    if (map && type === "heading_open") headings.set(map[0], Number(tag.slice(1)));
    if (map && type === "fence") for (let at = map[0]; at < map[1]; at++) code.add(at);
  }

  const entries: Entry[] = [];
  const taken = new Set<number>();
  /** Set within a titled list: the level of its heading, or Infinity for a plain "Sources:". */
  let listLevel: number | undefined;
  let [listed, written] = [0, ""];
  for (const [at, line] of lines.entries()) {
    if (code.has(at) || !line.trim()) continue;
    const level = headings.get(at);
    if (LIST_TITLE.test(fold(line))) {
      [listLevel, listed, written] = [level ?? Infinity, 0, ""];
      taken.add(at);
      continue;
    }
    if (level !== undefined && level <= (listLevel ?? 0)) listLevel = undefined;

    const inList = listLevel !== undefined;
    // Within a paragraph, a marker may only have been wrapped onto a new line.
    const opensBlock = taken.has(at - 1) || headings.has(at - 1) || BREAK.test(lines[at - 1] ?? "");
    const [, label, colon, rest = ""] = BRACKETED.exec(line) ?? [];
    const [, number, item = ""] = NUMBERED.exec(line) ?? [];
    const last = entries.at(-1);
    if (label && (colon || inList || opensBlock)) {
      const proseAt = colon || inList || targetIn(rest, {}) ? undefined : at;
      entries.push({ label: label.toLowerCase(), text: rest, proseAt });
    } else if (number && inList && !isProse(item)) {
      // Markdown numbers a list by itself, so its author may write 1. throughout.
      [listed, written] = [number === written ? listed + 1 : Number(number), number];
      entries.push({ label: String(listed), text: item });
    } else if (number && ONLY_SOURCE.test(item) && targetIn(item, {})) {
      entries.push({ label: number, text: item, guessed: true });
    } else if (last && taken.has(at - 1) && /^\s|^<?https?:\S+\s*$/.test(line))
      last.text += `\n${line.trim()}`;
    else if (inList && WORK.test(line) && hasYear(line) && !isProse(line))
      entries.push({ label: "", text: line.replace(/^\s*[-*+] /, "") });
    else if (last?.label === "" && taken.has(at - 1) && !/^\s*[-*+#] /.test(line))
      last.text += ` ${line.trim()}`;
    else if (!(inList && /^\s*[-*+] /.test(line) && !isProse(line))) {
      if (listLevel === Infinity) listLevel = undefined;
      continue;
    }
    taken.add(at);
  }
  const defined = new Set(entries.flatMap((one) => (one.proseAt === undefined ? one.label : [])));
  const isSentence = ({ label, proseAt }: Entry) => proseAt !== undefined && defined.has(label);
  for (const { proseAt = -1 } of entries.filter(isSentence)) taken.delete(proseAt);
  return { entries: entries.filter((entry) => !isSentence(entry)), taken };
}

/** A sentence with a marker of its own is a claim, whatever heading it is under. */
const isProse = (item: string) =>
  /[^\s\]] ?\[(?:\d{1,3}|\^\S+)\](?:\[\d{1,3}\])*(?:[.,;]|\s*$)/.test(item);

/** The first link of an entry, or else the file that it names. */
export function targetIn(
  entry: string,
  links: Parameters<typeof markdown.parse>[1],
): Target | undefined {
  const [first = ""] = entry.slice(0, ENTRY_CHARS).split("\n");
  const tokens = markdown.parseInline(entry, links)[0]?.children ?? [];
  const href = tokens.map(hrefOf).find((one) => one !== undefined && leadsToSource(one));
  const isFile = (name: string) => /\.\w+$/.test(name) && formatOf(name) !== undefined;
  // A name with spaces can be told from a title only when it is set off, or stands alone.
  const setOff = /^<([^>]+)>|`([^`]+)`/.exec(first)?.slice(1).find(Boolean);
  const alone = /^[^,:;—–"“(]+?\.\w+(?=$|[,:;#]|\.?\s*$|\s+[("“—–-])/.exec(first.trim())?.[0];
  const inFolder = /(?<=[,:—–] )[\p{L}\p{N}._-]+\/[^,:;—–"“(]+?\.\w+(?=[,:;#]|\.?\s*$|\s+\()/u.exec(
    first,
  )?.[0];
  const named = [setOff, alone, inFolder, ...(first.match(FILE_NAME) ?? [])].find(
    (name) => name && isFile(name),
  );
  // Below the first line is a quote from the source, whose links are not the reference's.
  if (href && (!named || first.includes(href) || /\]\[/.test(first)))
    return { address: href, linked: true };
  return named ? { address: named, linked: false } : undefined;
}
