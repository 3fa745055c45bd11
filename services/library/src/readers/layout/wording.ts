// What the wording of a piece of text says about its part on a page, in English and Spanish.

const AMOUNT =
  /^(?:[A-Z]{1,3} ?(?=[$\d]))?[\s([<>≤≥~±+\-−–$€£¥*]*[.,]?\d[\d\s.,:/%$€£()[\]*†‡§¶+\-−–^]*(?:\p{L}{1,3}|\[\w+\])?[)*]*$/u;
const NO_VALUE = /^(?:\$? ?[-–—−]+ ?%?|n\/?[ad]|n\.[ad]\.|\((?:X|NA|[DSZ])\)|[†‡#*]+|\.{2,3}|…)$/i;
const PERIOD =
  /^(?:(?:FY|[QTH]\d) ?)?(?:(?:19|20)\d\d(?:[-–/]\d{2,4})?|\d\d?[/.-]\d\d?[/.-]\d{2,4}|\d{4}-\d\d-\d\d)(?:\^\w+| ?\[\w\]| ?\(\w\)|[*†a-zA-Z])?$|^(?:FY|[QTH]) ?\d+$/;

/** A number as a table prints it, or the sign that stands for a missing one. */
export const isFigure = (text: string) =>
  text.length <= 40 && (AMOUNT.test(text) || NO_VALUE.test(text));

/** A figure, but not a year or a date, which may head a column. */
export const isValue = (text: string) => isFigure(text) && !PERIOD.test(text);

export const isBullet = (text: string) => /^[•◦▪▫■●○‣⁃∙·➢➤►▶❖◆♦✓–—o-]$/.test(text);

/** The number of a clause or an item, such as "4.2", "3." or "(b)". */
export const isNumbering = (text: string) =>
  /^(?:\d{1,2}(?:\.\d{1,2})+\.?|\d{1,3}[.)]|\d{1,2}\.?[-º°]|\(?(?:[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})\)|\(\d{1,2}\)|(?:[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})\.)$/.test(
    text,
  );

export const opensCaption = (text: string) =>
  /^(?:(?:appendix|supplementary) )?(?:table|tabla|cuadro|exhibit)(?:\s+(?:n\.?[º°o]\.? ?)?(?:[A-Z]{0,3}[-–.]?\d[\w.–-]*|[IVX]+\b|[A-Z]\b)|[.:])/i.test(
    text,
  ) && !/^\S+ \S*[^\s.:] \p{Ll}/u.test(text);

export const opensFigure = (text: string) =>
  /^(?:figur[ea]|fig\.|gráfic[oa]|chart) ?\d/i.test(text);

/** A line such as "(In millions, except per share data)". */
export const givesUnits = (text: string) =>
  text.length < 400 &&
  /^[([].*[)\]]\.?$|^(?:(?:all )?(?:amounts|figures|dollars|cifras|importes|datos) )?(?:expresad[oa]s )?(?:[$€£] ?)?(?:in |en )?(?:thousands|millions|billions|miles|millones)\b[^.]{0,80}\.?$/is.test(
    text,
  );

export const startsSmall = (text: string) => /^\p{Ll}/u.test(text);

export const endsSentence = (text: string) =>
  /[.!?:…]["'”’»)\]]*(?: ?\[[\w,–-]+\]|[*†‡])?$/.test(text.slice(-24));

/** It cannot end where it does: more must follow. */
export const isUnfinished = (text: string) =>
  /(?:[,&/]|\p{L}-|(?:^|\s)(?:a|an|and|as|at|by|for|from|in|of|on|or|per|than|that|the|to|with|al|con|de|del|el|en|la|las|los|o|para|por|que|un|una|y))$/u.test(
    text.slice(-12),
  );
