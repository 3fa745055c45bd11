// The words in which a form wants its yes and its no.
import { plain } from "./headers.ts";

const YES =
  /^(?:yes|y|si|s|true|verdadero|compliant|fully compliant|cumple|implemented|implementado|in place)$/;
const NO =
  /^(?:no|n|false|falso|non compliant|not compliant|no cumple|not implemented|no implementado|not in place)$/;
const NOT_APPLICABLE =
  /^(?:n a|na|not applicable|no aplica|no aplicable|no procede|unknown|tbd)$|^(?:please )?(?:select|choose|seleccione|elija)\b/;
const VALUE_WANTED = new RegExp(
  "^(?:if (?:yes|no|so|not) |en caso (?:afirmativo|negativo) |si es asi )?(?:please |por favor )?(?:how|what|who|whom|which|when|where|why|describe|list|provide|explain|name|state|specify|" +
    "como|que|quien|quienes|cual|cuales|cuando|donde|cuant[oa]s?|por que|con que|cada cuanto|describa|indique|" +
    "enumere|explique|detalle|especifique) ",
);

export const isNotApplicable = (value: string) => NOT_APPLICABLE.test(plain(value));

export const asksForValue = (question: string) => VALUE_WANTED.test(plain(question));

/** Such as "Y", "Sí" or "Yes - in place". */
export function yesAndNoIn(values: readonly string[]) {
  const [yes, no] = [YES, NO].map(
    (pattern) =>
      values.find((value) => pattern.test(plain(value))) ??
      values.find((value) => pattern.test(plain(value.split(/ ?[(:] ?| [-–] /)[0] ?? ""))),
  );
  return yes !== undefined && no !== undefined ? { yes, no } : undefined;
}

/** The one of the allowed values that an answer is. */
export function allowedAs(answer: string, values: readonly string[]): string | undefined {
  const same = values.find((value) => plain(value) === plain(answer) && !isNotApplicable(value));
  const words = yesAndNoIn(values);
  return same ?? (answer === "yes" ? words?.yes : answer === "no" ? words?.no : undefined);
}
