import { codePoint } from "dingbat-to-unicode";

/** These fonts put pictures at the codes of letters. */
const PICTURE_FONT = /^(?:symbol|webdings|wingdings(?: [23])?)$/i;
const MARKS = new Map([
  ["wingdings", { "☐": "¨opqr", "☒": "þýx", "✓": "ü", "✗": "û" }],
  ["wingdings 2", { "☐": "£*", "☒": "QRST", "✓": "P", "✗": "O" }],
]);

/** What some text looks like in a font. */
export function inFont(text: string, font: string | undefined): string {
  if (!font || !PICTURE_FONT.test(font)) return text;
  const marks = Object.entries(MARKS.get(font.toLowerCase()) ?? {});
  return text.replace(/[!-\xFF\uF020-\uF0FF]/g, (letter) => {
    // Word moves the codes of a picture font to a private area of Unicode.
    const code = letter.charCodeAt(0) & 0xff;
    const mark = marks.find(([, letters]) => letters.includes(String.fromCharCode(code)));
    return mark?.[0] ?? codePoint(font, code)?.string ?? "";
  });
}

/** The box that a list has for a bullet, if it has one. Wingdings' shadowed squares are ornaments. */
export function boxOfBullet(bullet: string, font: string | undefined): string | undefined {
  const seen = inFont(bullet.replace(/[pqr\uF070-\uF072]/, ""), font);
  return /^[☐☒☑]$/.test(seen) ? seen : undefined;
}
