import type { Wordings } from "./template.ts";

/** What may stand in a reason's `{name*}`. Anything else stays there as it is. */
export const PHRASES = {
  rise: ["rise", "subida"],
  fall: ["fall", "bajada"],
  highest: ["highest", "más alta"],
  lowest: ["lowest", "más baja"],
  source: ["source", "fuente"],
  claim: ["claim", "afirmación"],
  library: ["the documents", "los documentos"],
  documents: ["{count:document/documents}", "{count:documento/documentos}"],
  collection: [
    "{count:document/documents} of the collection {names}",
    "{count:documento/documentos} de la colección {names}",
  ],
  page: ["page {page}", "la página {page}"],
  pages: ["pages {pages}", "las páginas {pages}"],
  more_pages: ["pages {pages} and {more} more", "las páginas {pages} y {more} más"],
  budget: ["budget of ${usd}", "presupuesto de {usd} USD"],
  seconds: ["limit of {limit} seconds", "límite de {limit} segundos"],
  tokens: ["limit of {limit} tokens", "límite de {limit} tokens"],
  model_calls: ["limit of {limit} model calls", "límite de {limit} llamadas al modelo"],
  tool_calls: ["limit of {limit} {tool} calls", "límite de {limit} llamadas a {tool}"],
  repeated: ["repeated calls that were already made", "repitió llamadas que ya había hecho"],
  fruitless: ["made calls that brought nothing new", "hizo llamadas que no aportaron nada"],
  undeclared: ["it does not declare its effects", "no declara sus efectos"],
  irreversible: ["it cannot be undone", "no se puede deshacer"],
  by_policy: ["the policy says so", "así lo dice la política"],
  risky: ["{by} thinks it risky", "{by} lo considera arriesgado"],
} as const satisfies Wordings;
