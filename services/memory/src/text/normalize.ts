import { oneLine } from "#runtime";
import { fold } from "#search";

/** Folding keeps the ñ, which many keyboards lack. */
export const withoutTilde = (text: string) => text.replace(/ñ|n\u0303/giu, "n");

/** A text as the rules read it. Invisible characters would split the words that they look for. */
export const normalize = (text: string) =>
  oneLine(withoutTilde(fold(text)).replace(/\p{Cf}/gu, "")).replaceAll("’", "'");

export const anyOf = (...patterns: string[]) => new RegExp(patterns.join("|"), "u");
