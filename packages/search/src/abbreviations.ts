import { fold, FUNCTION_WORDS } from "./language.ts";

/** Each is written folded, and without its dots. */
const setOf = (words: string) => new Set(words.split(/\s+/));

/** These introduce what follows, and so never end a sentence. */
const LEADING =
  setOf(`mr mrs ms messrs dr drs prof rev hon capt lt sgt mt vs cf viz eg ie approx incl
  excl attn sr sra srta sres sras dra dña lic lcdo lcda ing arq profa excmo excma ilmo ilma sto sta
  gral avda av pza ctra urb dpto depto apdo aprox ej pej vgr vid cfr fdo atte vda dras mtro mtra pbro sgto tte cnel dir coord mons msgr mme mlle cmdr brig adm
  insp supt atty`);

/** Some of these are words too, and abbreviate only before a number. */
const BEFORE_NUMBERS =
  setOf(`no nos nr nro num nums n art arts sec secs sect cl para paras ch chap cap
  caps p pp pag pags fig figs tab vol vols ed ref exp ext tel telf tfno min max est ca c inc apt ste
  ap apart pto doc reg ord cod cta jan feb mar apr jun jul aug sep sept oct nov dec ene abr ago dic
  bldg rm fl flr hwy rte acct inv sch sched subs subsec pt pts par parr tit lib disp expte fra
  edif esc pl pta ofic mod mon tue tues wed thu thur thurs fri lun mie jue vie sab dom`);

/** These may end a sentence, which is known by the word that opens the next. */
const TRAILING =
  setOf(`inc ltd corp co bros llc plc jr st ft gov sen gen rep col maj pres ave blvd rd dept univ assn govt etc al ltda
  mfg mgr mgmt asst assoc intl natl hosp inst ayto dcho edif pol ind soc coop asoc
  cia hnos ud uds vd vds admon izq izda dcha prov ee uu aa rr hh cc`);

const LAST_WORD = /(?<![\p{L}\p{N}.'’])((?:\p{L}{1,3}\.)*\p{L}{1,7})\.$/u;
const NUMBER = /^(?:[$€£#§]?\d|[IVXLC]+\b(?! \p{Ll})|\p{Lu}{1,4}[-./]?\d|\(\w{1,3}\))/u;

/** Just after an abbreviation that does end its sentence, which the segmenter never allows. */
export const AFTER_LAST_ABBREVIATION =
  /(?<=\b(?:Inc|Ltd|Corp|Co|May|etc|UU|S\.[AL]|[ap]\.m| no)\. )(?=(?:The|This|These|It|We|They|El|La|Los|Las|Est[aeo]|Su|Se) |¿)/;

/** Whether a sentence goes on after what was taken for its end. */
export function goesOn(before: string, after: string): boolean {
  const [ending, next] = [before.trimEnd().slice(-40), after.trimStart().slice(0, 40)];
  // An ordinal, as in "2.º".
  if (/\d\.$/.test(before) && /^[ºª°]/.test(after)) return true;
  const written = LAST_WORD.exec(ending)?.[1];
  if (!written || !next) return false;
  const word = fold(written).replaceAll(".", "");
  // "MS" and "AV" are names, and "ms" after a figure is a unit.
  const isOther =
    /^\p{Lu}{2,3}$/u.test(written) || /\d ?\p{Ll}+\.$/u.test(ending.replace(/^.*, /, ""));
  if (LEADING.has(word) && !(isOther && opensSentence(next))) return true;
  if (BEFORE_NUMBERS.has(word) && NUMBER.test(next)) return true;
  // No list has every abbreviation, but no sentence opens with a small letter.
  if (/^\p{Lu}\p{Ll}{1,5}$/u.test(written) && /^\p{Ll}+[ ,]/u.test(next)) return true;
  const isInitials = written.includes(".") || /^\p{Lu}$/u.test(written);
  return (TRAILING.has(word) || isInitials) && !opensSentence(next) && !endsName(word, next);
}

/** "The" and "¿" open sentences. "Board" may be the rest of a name. */
export function opensSentence(text: string): boolean {
  const word = fold(/^\p{Lu}\p{Ll}*(?![\p{L}.])/u.exec(text)?.[0] ?? "");
  return /^[¿¡]/.test(text) || FUNCTION_WORDS.en.has(word) || FUNCTION_WORDS.es.has(word);
}

/** Nothing of a name follows these, so any capital after them opens a sentence. */
const endsName = (word: string, next: string) =>
  /^(?:etc|al|am|pm|ac|dc|bc|ad)$/.test(word) && /^\p{Lu}\p{Ll}/u.test(next);
