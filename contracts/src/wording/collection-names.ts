// A collection is stored under a `Name`. A title with accents or spaces is spelled as one, in a way
// that can be read back, so nothing else is stored and every client agrees on it.

const NAME = /^[\w-]*$/;
const TITLE = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _&'’().:+-]*$/u;
const PREFIX = "x--";
const RADIX = 36;

/** "Políticas RRHH" is `x--Pol_6l_ticas-RRHH`. A name, and what cannot be a title, stay as they are. */
export function collectionNameOf(given: string): string {
  const title = given.normalize("NFC").trim().replace(/\s+/g, " ");
  if (NAME.test(title) || !TITLE.test(title)) return title;
  const spelled = (sign: string) =>
    sign === " " ? "-" : `_${sign.codePointAt(0)?.toString(RADIX)}_`;
  return PREFIX + title.replace(/[^A-Za-z0-9]/gu, spelled);
}

export function collectionTitleOf(name: string): string {
  const title = name
    .slice(PREFIX.length)
    .replace(/-|_([0-9a-z]{1,4})_/g, (sign, digits?: string) => {
      const point = digits ? parseInt(digits, RADIX) : 0x20;
      return point > 0x10ffff ? sign : String.fromCodePoint(point);
    });
  return collectionNameOf(title) === name ? title : name;
}

export const collectionTitlesOf = (names: readonly string[]) =>
  names.map(collectionTitleOf).join(", ");
