import type { Wordings } from "./template.ts";

/** Why a claim passed or failed, and how two documents disagree. */
export const VERDICTS = {
  verbatim: ["The source says this, word for word.", "La fuente lo dice, palabra por palabra."],
  entailed: [
    "The local model finds that the source entails this.",
    "Según el modelo local, se deduce de la fuente.",
  ],
  not_found_in_source: [
    "The local model does not find this in the source.",
    "El modelo local no lo encuentra en la fuente.",
  ],
  figure_differs: [
    "The claim says {claimed}, but the source says {found}.",
    "La afirmación dice {claimed}, pero la fuente dice {found}.",
  ],
  figure_differs_from_quote: [
    "The claim says {claimed}, but the quote says {found}.",
    "La afirmación dice {claimed}, pero la cita dice {found}.",
  ],
  figure_differs_from_table: [
    'The claim says {claimed}, but the table says: "{words}"',
    'La afirmación dice {claimed}, pero la tabla dice: "{words}"',
  ],
  figure_of_another: [
    'The source gives {figure} for something else. Of this it says: "{words}"',
    'La fuente da {figure} para otra cosa. De esto dice: "{words}"',
  ],
  figure_in_another_cell: [
    'The table has {figure} in another cell. Of this it says: "{words}"',
    'La tabla tiene {figure} en otra celda. De esto dice: "{words}"',
  ],
  figure_may_follow: [
    "Its figure may follow from the source's, but the local model cannot tell.",
    "Puede que su cifra se deduzca de la fuente, pero el modelo local no puede saberlo.",
  ],
  rise_is_fall: [
    "The claim has {figure} as a rise, but the source has it as a fall.",
    "La afirmación da {figure} como subida, pero en la fuente es una bajada.",
  ],
  table_has_opposite: [
    'The claim has a {direction*}, but the table has the opposite: "{words}"',
    'La afirmación habla de una {direction*}, pero la tabla dice lo contrario: "{words}"',
  ],
  in_table: [
    "The source's table says this, under these headers.",
    "La tabla de la fuente lo dice, bajo estos encabezados.",
  ],
  table_says: ['The table says this: "{words}"', 'La tabla dice esto: "{words}"'],
  opposite: ['The source says the opposite: "{words}"', 'La fuente dice lo contrario: "{words}"'],
  otherwise: ['The source says otherwise: "{words}"', 'La fuente dice otra cosa: "{words}"'],
  presented_as_untrue: [
    'The source has these words, but presents them as untrue: "{words}"',
    'La fuente tiene estas palabras, pero las presenta como falsas: "{words}"',
  ],
  part_unsupported: [
    'The source supports part of the claim, but not: "{words}"',
    'La fuente respalda parte de la afirmación, pero no: "{words}"',
  ],
  widened: [
    'The source does not extend this to "{added}": "{words}"',
    'La fuente no lo extiende a "{added}": "{words}"',
  ],
  said_of_another: [
    'The source says this of {party}: "{words}"',
    'La fuente lo dice de {party}: "{words}"',
  ],
  condition_dropped: [
    'The claim leaves out "{condition}": "{words}"',
    'La afirmación omite "{condition}": "{words}"',
  ],
  only_allowed: [
    'The source allows this, and does not require it: "{words}"',
    'La fuente lo permite, pero no lo exige: "{words}"',
  ],
  too_short: [
    "It is too short to check. Write a full sentence that names its subject.",
    "Es demasiado breve para comprobarla. Escribe una frase completa que nombre su sujeto.",
  ],
  too_long: [
    "The claim is over {limit} characters. Split it into sentences.",
    "La afirmación supera los {limit} caracteres. Divídela en frases.",
  ],
  sentence_too_long: [
    "The local model reads sentences of up to {limit} characters.",
    "El modelo local lee frases de hasta {limit} caracteres.",
  ],
  source_empty: [
    "The source has no text that could support a claim.",
    "La fuente no tiene texto que pueda respaldar una afirmación.",
  ],
  nothing_to_compare: [
    "The source has no text to compare.",
    "La fuente no tiene texto que comparar.",
  ],
  models_off: [
    "It goes beyond the words of its source, local models are off (COTEJO_LOCAL_MODELS=off), and no model judge checked it.",
    "Va más allá de las palabras de su fuente, los modelos locales están desactivados (COTEJO_LOCAL_MODELS=off) y ningún modelo juez la comprobó.",
  ],
  other_language: [
    "The {side*} is not in English or Spanish, the only languages in which the local model was measured.",
    "La {side*} no está en inglés ni en español, los únicos idiomas en que se midió el modelo local.",
  ],
  not_sure_enough: [
    "The source may support this, but not surely enough for the strict setting.",
    "Puede que la fuente lo respalde, pero no con la seguridad que exige el modo estricto.",
  ],
  no_source_cited: ["It cites no source.", "No cita ninguna fuente."],
  no_passage_cited: [
    "It cites no passage of the documents.",
    "No cita ningún pasaje de los documentos.",
  ],
  quote_not_in_part: [
    "The quote is not in the cited part of {source}.",
    "La cita no está en la parte citada de {source}.",
  ],
  words_not_in_source: ['"{words}" is not in {sources}.', '"{words}" no está en {sources}.'],
  source_not_stored: [
    "No snapshot of {source} is stored.",
    "No se guarda ninguna copia de {source}.",
  ],
  source_partly_read: ["Part of {source} was not read:", "No se leyó una parte de {source}:"],
  others_support: ["Its other sources support it.", "Sus demás fuentes la respaldan."],
  page_not_fetched: ["The page was not fetched.", "No se pudo obtener la página."],
  no_verdict: ["The critic gave no verdict.", "El crítico no dio ningún veredicto."],
  no_usable_verdict: [
    "The judge gave no usable verdict.",
    "El juez no dio un veredicto utilizable.",
  ],
  premise_failed: [
    'It rests on a finding that did not pass: "{claim}"',
    'Se apoya en un hallazgo que no se aprobó: "{claim}"',
  ],
  no_premise: ["It rests on no finding.", "No se apoya en ningún hallazgo."],
  cell_failed: [
    "It compares a column with a cell that did not pass.",
    "Compara una columna con una celda que no se aprobó.",
  ],
  stray_figure: [
    "Its calculation uses {figure}, which none of its findings has.",
    "Su cálculo usa {figure}, que no está en ninguno de sus hallazgos.",
  ],
  wrong_result: [
    "{calculation} is {value}, which is not what it says.",
    "{calculation} da {value}, que no es lo que dice.",
  ],
  wrong_ranking: ['Its figure is not the {end*}: "{claim}"', 'Su cifra no es la {end*}: "{claim}"'],
  beside_the_point: [
    "The source says so, but it is not what was asked.",
    "La fuente lo dice, pero no es lo que se preguntó.",
  ],
  quote_added: ["A person added this quote.", "Una persona añadió esta cita."],
  withheld: [
    "Withheld, since a private memory may have shaped it.",
    "Se oculta, porque puede haber influido un recuerdo privado.",
  ],
  documents_differ: [
    "{first} says {ours}, but {second} says {theirs}.",
    "{first} dice {ours}, pero {second} dice {theirs}.",
  ],
  documents_disagree: [
    "{first} and {second} contradict each other.",
    "{first} y {second} se contradicen.",
  ],
  no_reference: [
    "The report has no reference {label}.",
    "El texto no tiene la referencia {label}.",
  ],
  two_references: [
    "The report has two references [{label}].",
    "El texto tiene dos referencias [{label}].",
  ],
  two_works: [
    "The report has two references for {work}.",
    "El texto tiene dos referencias de {work}.",
  ],
  too_many_sources: [
    "It cites over {limit} sources or quotes.",
    "Cita más de {limit} fuentes o fragmentos.",
  ],
  quote_too_long: [
    "A quote is over {limit} characters. Shorten it, or leave it out.",
    "Una cita supera los {limit} caracteres. Acórtala o quítala.",
  ],
  premise_overruled: [
    "It rests on a finding that did not pass.",
    "Se apoya en un hallazgo que no se aprobó.",
  ],
  source_purged: ["Its source was purged.", "Su fuente fue purgada."],
} as const satisfies Wordings;
