import { format, isDateFormat } from "numfmt";

/** From 1900, which most workbooks count from, to 1904. */
const DAYS_TO_1904 = 1_462;

/**
 * The formats that a file names only by number. Excel shows 14 and 22 in the reader's own order of
 * day and month, and 5 to 8 in the reader's own currency, so those are written in a way that is true for all.
 */
const BUILT_IN: Record<string, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "h:mm",
  21: "h:mm:ss",
  22: "yyyy-mm-dd h:mm",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
  48: "##0.0E+0",
  ...sharing("#,##0;(#,##0)", 5, 6, 37, 38, 41, 42),
  ...sharing("#,##0.00;(#,##0.00)", 7, 8, 39, 40, 43, 44),
  ...sharing("yyyy-mm-dd", 14, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58),
};

function sharing(pattern: string, ...ids: number[]) {
  return Object.fromEntries(ids.map((id) => [id, pattern]));
}

export const builtInFormat = (id: number) => BUILT_IN[id];

/** A cell's value as Excel shows it. */
export function shown(value: number | string, pattern = "General", from1904 = false): string {
  if (/^(?:general|@)$/i.test(pattern)) return typeof value === "string" ? value : general(value);
  try {
    if (typeof value === "number" && isDateFormat(pattern)) {
      // numfmt knows Spanish month names by only some of the language's codes.
      const known = pattern.replace(/\[\$-[\dA-F]{1,2}0A\]/i, "[$-es]");
      return format(known, from1904 && !/\[[hms]/i.test(pattern) ? value + DAYS_TO_1904 : value);
    }
    // A currency's country does not change the separators, which are then the same in every cell.
    return format(pattern.replace(/(\[\$[^\]-]*)-[^\]]*/g, "$1").replaceAll("[$]", ""), value);
  } catch {
    return shown(value);
  }
}

/** A narrow column would show a long number with an exponent, which loses an account's digits. */
function general(value: number): string {
  if (Number.isInteger(value)) return String(value);
  const short = format("General", value);
  return short.includes("E") ? String(Number(value.toPrecision(15))) : short;
}
