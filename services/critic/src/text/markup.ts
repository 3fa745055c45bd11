import { oneLine } from "#runtime";

const TAG =
  /<\/?(?:a|b|br|div|em|i|li|ol|p|span|strong|su[bp]|t[dhr]|table|tbody|thead|ul?)\b[^<>]{0,200}>/gi;
const LINK = /!?\[([^[\]\n]{0,200})\]\([^()\s]{0,500}\)/g;
const EMPHASIS =
  /\\?[*`]{1,3}(?=\S)(?!\d)|(?<=\S)(?<!\d)[*`]{1,3}|\*\*|(?<![\p{L}\p{N}])_+|_+(?![\p{L}\p{N}])/gu;

/** A text as a person would read it out. A model takes markup for words. */
export const withoutMarkup = (text: string) =>
  oneLine(
    text
      .replace(TAG, " ")
      .replace(LINK, "$1")
      .replace(EMPHASIS, "")
      .replace(/^\s*#+ /, ""),
  );
