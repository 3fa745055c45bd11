import { formatOf } from "#contracts";
import { clip, oneLine } from "#runtime";
import { fold } from "#search";
import { hrefOf, leadsToSource, markdown, type Target } from "./markdown.ts";

const LIST_TITLE =
  /^[#*_\s]*(?:\d+\.? )?(?:references?|sources?|citations|bibliography|works cited|(?:foot|end)?notes|referencias|fuentes|citas|bibliografia|notas)(?: (?:cited|consulted|used|consultadas|citadas|bibliograficas|al pie))?[*_:#\s]*$/;
/** `[1] …`, `[1]: …`, `- [1] …` or `[^note]: …`. */
const BRACKETED = /^ {0,3}(?:[-*+] +)?\**\\?\[(\d{1,3}|\^[^\]\s]+)\\?\]\**(:|(?=\s))\s*(.*)$/;
const NUMBERED = /^ {0,3}(\d{1,3})[.)]\s+(.*)$/;
const FILE_NAME =
  /(?<![^\s"'“”‘’«»()<>,;])[^\s"'“”‘’«»()<>,;]+\.[a-z][a-z\d]{0,7}(?![\p{L}\p{N}/])/giu;

/** Room for a title and the longest address that can be fetched. */
const ENTRY_CHARS = 3_000;

export interface References {
  /** The report with its reference list blanked, so that every other line keeps its number. */
  readonly body: string;
  readonly targetOf: (label: string) => Target;
  readonly has: (label: string) => boolean;
}

/**
 * Takes numbered references and footnotes out of a report. Markdown alone would read `[1][2]` as
 * one link, to the second source.
 */
export function splitReferences(text: string): References {
  const lines = text.split("\n");
  const links = {};
  const tokens = markdown.parse(text, links);
  const headings = new Map<number, number>();
  const code = new Set<number>();
  for (const { type, tag, map } of tokens) {
    if (map && type === "heading_open") headings.set(map[0], Number(tag.slice(1)));
    if (map && type === "fence") for (let at = map[0]; at < map[1]; at++) code.add(at);
  }

  const entries: { label: string; text: string }[] = [];
  let listLevel: number | undefined;
  let [inEntry, atBlockStart, listed] = [false, true, 0];
  const body = lines.map((line, at) => {
    const level = headings.get(at);
    const [followsEntry, opensBlock] = [inEntry, atBlockStart];
    [inEntry, atBlockStart] = [
      false,
      !line.trim() || level !== undefined || /^[-=*_]{3}/.test(line),
    ];
    if (code.has(at)) return line;
    if (LIST_TITLE.test(fold(line))) {
      [listLevel, atBlockStart, listed] = [level ?? Infinity, true, 0];
      return "";
    }
    if (level !== undefined && level <= (listLevel ?? 0)) listLevel = undefined;

    const inList = listLevel !== undefined;
    const [, label, colon, rest = ""] = BRACKETED.exec(line) ?? [];
    const [, number, item = ""] = (inList && NUMBERED.exec(line)) || [];
    const last = entries.at(-1);
    if (label && (colon || inList || opensBlock || followsEntry)) {
      entries.push({ label: label.toLowerCase(), text: rest });
    } else if (number && namesSource(item)) {
      // Markdown numbers a list by itself, so its author may write 1. throughout.
      listed = Math.max(Number(number), listed + 1);
      entries.push({ label: String(listed), text: item });
    } else if (followsEntry && last && /^\s+\S/.test(line)) last.text += `\n${line.trim()}`;
    else return inList && /^\s*[-*+] /.test(line) && isOnlySource(line) ? "" : line;
    inEntry = true;
    return "";
  });

  const byLabel = new Map<string, Set<string>>();
  for (const { label, text } of entries)
    byLabel.set(label, (byLabel.get(label) ?? new Set()).add(text));
  return {
    body: body.join("\n"),
    has: (label) => byLabel.has(label),
    targetOf(label) {
      const [entry, second] = byLabel.get(label.toLowerCase()) ?? [];
      if (entry === undefined) return { broken: `The report has no reference [${label}].` };
      if (second !== undefined) return { broken: `The report has two references [${label}].` };
      return targetIn(entry, links) ?? { address: clip(oneLine(entry), 200), linked: false };
    },
  };
}

const namesSource = (text: string) =>
  targetIn(text, {}) !== undefined || !/[.!?]\s*(\[.*\])?\.?$/.test(text);
const isOnlySource = (line: string) => targetIn(line, {}) !== undefined;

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
  const named = [setOff, alone, ...(first.match(FILE_NAME) ?? [])].find(
    (name) => name && isFile(name),
  );
  // Below the first line is a quote from the source, whose links are not the reference's.
  if (href && (!named || first.includes(href) || /\]\[/.test(first)))
    return { address: href, linked: true };
  return named ? { address: named, linked: false } : undefined;
}
