import type { Wordings } from "./template.ts";

const basis = (en: string, es: string) =>
  [
    `{findings:finding/findings} passed, from {sources:source/sources}${en}`,
    `{findings:hallazgo aprobado/hallazgos aprobados}, de {sources:fuente/fuentes}${es}`,
  ] as const;

/** An answer's confidence, why a person should read it, and its gaps. */
export const ANSWERS = {
  no_finding: ["There is no checked finding.", "No hay ningún hallazgo comprobado."],
  confidence_disputed: basis(", but the sources disagree.", ", pero las fuentes discrepan."),
  confidence_partial: basis(
    ", but the answer is not whole.",
    ", pero la respuesta no es completa.",
  ),
  confidence_review: basis(
    ", and a person should read the answer.",
    ", y una persona debería leer la respuesta.",
  ),
  confidence_clear: basis(
    ", and the answer passed by a clear margin.",
    ", y la respuesta se aprobó con holgura.",
  ),
  confidence_word_match: basis(
    ". This is only a word match: no model has read whether it answers.",
    ". Solo coinciden las palabras: ningún modelo ha leído si responde.",
  ),
  confidence_similar: basis(
    ". The quotes are exact, and were chosen by similarity.",
    ". Las citas son exactas y se eligieron por similitud.",
  ),
  confidence_corroborated: basis(
    ", and each rests on more than one.",
    ", y cada uno se apoya en más de una.",
  ),
  confidence_some_rejected: basis(", and {rejected} did not.", ", y {rejected} sin aprobar."),
  confidence_narrow: basis(", though not all by a clear margin.", ", aunque no todos con holgura."),
  confidence_none_rejected: basis(", and none was rejected.", ", y ninguno rechazado."),
  confidence_of_person: [
    "It is the answer of {by}, and was not checked.",
    "Es la respuesta de {by}, y no se comprobó.",
  ],
  confidence_of_rows: ["Each row has its own.", "Cada fila tiene la suya."],
  confidence_of_claims: [
    "A check has a score for each claim instead.",
    "En una comprobación, cada afirmación tiene su puntuación.",
  ],

  not_stated: [
    'Not stated in the {documents*}: {passages:passage/passages} searched for "{question}".',
    'No consta en {documents*}: se buscó "{question}" en {passages:pasaje/pasajes}.',
  ],
  not_stated_briefly: ["Not stated in the {documents*}.", "No consta en {documents*}."],
  near_miss: [
    "A passage comes near, and may answer it.",
    "Un pasaje se acerca, y puede que responda.",
  ],
  weak_score: ["It passed with a weak score.", "Se aprobó con una puntuación baja."],
  quote_does_not_answer: [
    "The critic did not find that the quote answers this question.",
    "El crítico no vio que la cita responda a esta pregunta.",
  ],
  other_terms: [
    "It was not stated in the question's own terms.",
    "No se expresó en los términos de la pregunta.",
  ],
  working_days: [
    "Working days were compared with calendar time.",
    "Se compararon días laborables con tiempo natural.",
  ],
  value_not_allowed: [
    "It is not one of the answers that the question allows.",
    "No es una de las respuestas que admite la pregunta.",
  ],
  quote_not_in_source: ["Its quote is not in the source.", "Su cita no está en la fuente."],
  value_not_in_quote: ["The value is not in the quote.", "El valor no está en la cita."],
  basis_failed: [
    "A finding that it rests on did not pass.",
    "No se aprobó un hallazgo en el que se apoya.",
  ],
  conditional: ["It holds with a condition.", "Se cumple con una condición."],
  disputed: ["The sources disagree.", "Las fuentes discrepan."],
  read_by_ocr: [
    "Its quote was read by OCR, and may be misread.",
    "Su cita se leyó por OCR, y puede tener errores.",
  ],
  file_unread: ["{source} could not be read in full.", "{source} no se pudo leer por completo."],
  files_unread: [
    "{source} and {others:other file/other files} could not be read in full.",
    "{source} y {others:archivo más/archivos más} no se pudieron leer por completo.",
  ],
  more_files_unread: [
    "{count} more files could not be read in full.",
    "{count} archivos más no se pudieron leer por completo.",
  ],
  no_text: ["There was no text to search.", "No había texto en el que buscar."],
  searched_by_words: [
    "Some passages were searched only by their words.",
    "En algunos pasajes solo se buscó por palabras.",
  ],
  finding_passed_since: [
    "A person has passed a finding since, and it may answer the question.",
    "Una persona ha aprobado después un hallazgo, y puede que responda a la pregunta.",
  ],
  basis_rejected: [
    "A person rejected a finding that it rested on.",
    "Una persona rechazó un hallazgo en el que se apoyaba.",
  ],

  no_answer: [
    "The documents do not answer this question.",
    "Los documentos no responden a esta pregunta.",
  ],
  no_answer_in_read: [
    "The documents that could be read do not answer this question.",
    "Los documentos que se pudieron leer no responden a esta pregunta.",
  ],
  no_answer_yet: [
    "The run ended before it had a checked answer.",
    "La ejecución terminó antes de tener una respuesta comprobada.",
  ],
  findings_failed: [
    "The critic did not pass {count:finding/findings}.",
    "El crítico no aprobó {count:hallazgo/hallazgos}.",
  ],
  may_not_answer: [
    "The findings touch on the question, but may not answer it.",
    "Los hallazgos tocan la pregunta, pero puede que no la respondan.",
  ],
  no_documents: [
    "There are no readable documents to search.",
    "No hay documentos legibles en los que buscar.",
  ],
  nothing_submitted: ["The model submitted no findings.", "El modelo no presentó ningún hallazgo."],
  memory_unused: [
    "Earlier findings were not consulted.",
    "No se consultaron los hallazgos anteriores.",
  ],
  web_unused: ["The web was not searched.", "No se buscó en la web."],
  local_models_off: [
    "Local models are off (COTEJO_LOCAL_MODELS=off).",
    "Los modelos locales están desactivados (COTEJO_LOCAL_MODELS=off).",
  ],
  model_downloading: [
    "The model {model} is still downloading.",
    "El modelo {model} aún se está descargando.",
  ],
  embedding: [
    "So far {embedded} of {passages:passage/passages} can be searched by meaning.",
    "Por ahora se puede buscar por significado en {embedded} de {passages:pasaje/pasajes}.",
  ],
  partly_embedded: [
    "Only {embedded} of {passages} passages could be searched by meaning so far, and the rest by their words. `cotejo search` waits until all are embedded.",
    "Por ahora solo se pudo buscar por significado en {embedded} de {passages} pasajes, y en el resto por palabras. `cotejo search` espera a que estén todos.",
  ],
  chosen_by_words: [
    "Sentences were chosen by their words, since the reranker is measured only in English and Spanish.",
    "Las frases se eligieron por sus palabras, porque el modelo que las ordena solo se midió en inglés y en español.",
  ],

  report_absent: ["The documents do not say.", "No consta en los documentos."],
  report_left_out: ["Left out, as it did not pass:", "Se omite, porque no superó la comprobación:"],
  report_out_of_budget: [
    "The budget ran out before it was researched.",
    "El presupuesto se agotó antes de investigarlo.",
  ],
  report_stopped: ["Its research did not finish.", "Su investigación no terminó."],
  report_doubtful: [
    "What was found may not be the whole answer.",
    "Puede que lo encontrado no sea la respuesta completa.",
  ],
  report_overruled: ["A person rejected its finding.", "Una persona rechazó su hallazgo."],
  model_absent: [
    "The model {model} has not been downloaded yet.",
    "El modelo {model} aún no se ha descargado.",
  ],
  model_loading: ["The model {model} is still loading.", "El modelo {model} aún se está cargando."],
} as const satisfies Wordings;
