// Joins the lines of a paragraph or a cell. The document's own words serve as its dictionary.

/** A shorter document has too few words to show whether it breaks any. */
const MIN_VOCABULARY = 150;

/** Gives each line with what follows it: a space, nothing, or nothing and no hyphen. */
export type Joiner = (lines: readonly string[]) => string[];

/** `texts` holds the lines of every paragraph and cell. */
export function joinerOf(texts: readonly (readonly string[])[]): Joiner {
  const known = new Set<string>();
  const broken: string[] = [];
  for (const lines of texts) {
    for (const [at, line] of lines.entries()) {
      const words = line.toLowerCase().match(/\p{L}+(?:-\p{L}+)*/gu) ?? [];
      const [opening, closing] = [halvesOf(lines[at - 1], line), halvesOf(line, lines[at + 1])];
      for (const word of words.slice(opening ? 1 : 0, closing ? -1 : undefined)) known.add(word);
      if (closing) broken.push(closing.join(""));
    }
  }
  for (const word of known) {
    const parts = word.split("-");
    if (parts.length > 2) parts.forEach((part, at) => known.add(`${parts[at - 1]}-${part}`));
  }
  // A word processor breaks lines only at the hyphens that the author typed.
  const breaksWords = known.size < MIN_VOCABULARY || broken.some((word) => known.has(word));
  const isCompound = ([head, rest]: Halves) => {
    if (known.has(`${head}-${rest}`)) return true;
    if (known.has(head + rest)) return false;
    const words = [head, rest].filter((half) => half.length > 2 && known.has(half));
    return words.length >= (breaksWords ? 2 : 1) && head.length + rest.length > 7;
  };

  return (lines) =>
    lines.map((line, at) => {
      const next = lines[at + 1];
      if (next === undefined || continuesAddress(line, next)) return line;
      if (!/[\p{L}\d][-–]$/u.test(line.slice(-2))) return `${line} `;
      const halves = halvesOf(line, next);
      return halves && !isCompound(halves) ? line.slice(0, -1) : line;
    });
}

type Halves = readonly [string, string];

function halvesOf(line = "", next = ""): Halves | undefined {
  if (!line.endsWith("-")) return undefined;
  const [head, rest] = [/(?<!\p{L})(\p{L}+)-$/u.exec(line)?.[1], /^\p{Ll}+/u.exec(next)?.[0]];
  return head && rest ? [head.toLowerCase(), rest] : undefined;
}

const continuesAddress = (line: string, next: string) =>
  /(?:https?:\/|www\.)\S*[./=_-]$/.test(line.slice(line.lastIndexOf(" ") + 1)) &&
  /^[a-z\d]\S*[/.]\w/.test(next);
