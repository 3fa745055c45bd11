import type { Wordings } from "./template.ts";

/** The refusals that a person can meet without writing a program. */
export const ERRORS = {
  bug: [
    "Cotejo has a bug. Its log has the cause.",
    "Cotejo tiene un fallo. La causa está en su registro.",
  ],
  no_service: ["No Cotejo service answers {call}.", "Ningún servicio de Cotejo responde a {call}."],
  role_needed: [
    "This needs the role {needed}, and the token's is {role}.",
    "Esto requiere el rol {needed}, y el del token es {role}.",
  ],
  token_limited: ["This needs a token that has no limits.", "Esto requiere un token sin límites."],
  body_too_large: [
    "The body is over this route's limit of {limit} bytes.",
    "El envío supera el límite de {limit} bytes.",
  ],
  queue_full: [
    "The queue is full: {limit}. The request was not accepted. Send it again in {wait:second/seconds}.",
    "La cola está llena ({limit}). No se aceptó la solicitud. Envíala de nuevo en {wait:segundo/segundos}.",
  ],
  no_run: [
    "Tenant {tenant} has no run {id}.",
    "La organización {tenant} no tiene la ejecución {id}.",
  ],
  not_finished: ["Run {id} has not finished.", "La ejecución {id} no ha terminado."],
  not_paused: [
    "Run {id} is not waiting for review.",
    "La ejecución {id} ya no espera una revisión.",
  ],
  other_pause: [
    "Run {id} is at pause {now}, not {seen}, so nothing was decided. It now waits on this:",
    "La ejecución {id} está en la pausa {now}, no en la {seen}, así que no se decidió nada. Ahora espera por esto:",
  ],
  other_version: [
    "Run {id} is at version {now}, not {seen}, so nothing was decided.",
    "La ejecución {id} está en la versión {now}, no en la {seen}, así que no se decidió nada.",
  ],
  answered_by: ['{by} answered "{answer}"', '{by} respondió "{answer}"'],
  accepted_by: ["{by} accepted the answer", "{by} aceptó la respuesta"],
  cannot_pass: [
    "That finding has no quote in a stored source, so nobody can pass it.",
    "Ese hallazgo no tiene cita en una fuente guardada, así que nadie puede aprobarlo.",
  ],
  pass_premise_first: [
    "That finding rests on one that has not passed. Pass that one first.",
    "Ese hallazgo se apoya en otro sin aprobar. Aprueba antes ese.",
  ],
  answer_needed: [
    "The row has no answer. Give one with the quote.",
    "La fila no tiene respuesta. Escribe una junto con la cita.",
  ],
  nothing_to_accept: [
    "Run {id} ended {status}, with no answer to accept. Give your own.",
    "La ejecución {id} terminó ({status}) sin una respuesta que aceptar. Escribe la tuya.",
  ],
  own_answer_needed: [
    "An answer of your own needs its text.",
    "Una respuesta propia necesita su texto.",
  ],
  quote_not_found: [
    "{words} was not found in {source*}. Copy it exactly, from one paragraph.",
    "{words} no se encontró en {source*}. Cópiala exactamente, de un solo párrafo.",
  ],
  too_many_claims: [
    "The texts have {claims} claims, and a check takes {limit}. Send several requests.",
    "El texto tiene {claims} afirmaciones, y una comprobación admite {limit}. Envíalo por partes.",
  ],
  no_collection: [
    "There is no collection named {name}.",
    "No hay ninguna colección llamada {name}.",
  ],
  known_collections: ["There are: {names}.", "Las que hay: {names}."],
  name_collection: [
    "Name one of these collections: {names}.",
    "Indica una de estas colecciones: {names}.",
  ],
  no_document: ["There is no document {source}.", "No existe el documento {source}."],
  no_questions: ["{file} has no questions.", "{file} no tiene preguntas."],
  no_question_column: [
    '{file} has no column headed "question" or "pregunta". Add that header, or give fill --question-column.',
    '{file} no tiene una columna titulada "question" o "pregunta". Añade ese encabezado, o usa fill --question-column.',
  ],
  checklist_damaged: [
    "{file} is not a valid {format} file, or has a password:",
    "{file} no es un archivo {format} válido, o tiene contraseña:",
  ],
  checklist_too_big: [
    "{file} is too big for a checklist.",
    "{file} es demasiado grande para una lista.",
  ],
  outline_heading: [
    "Line {line} is neither the one title (#) nor a section (##).",
    "La línea {line} no es el único título (#) ni una sección (##).",
  ],
  outline_stray: [
    "Line {line} is not under a section. Start one with ##.",
    "La línea {line} no está en una sección. Empieza una con ##.",
  ],
  outline_untitled: [
    "It has no title. Start it with a line such as # Title.",
    "No tiene título. Empieza con una línea como # Título.",
  ],
  preference_too_long: [
    "A preference can have at most {limit} characters.",
    "Una preferencia puede tener como máximo {limit} caracteres.",
  ],
  memory_corrected: [
    '{by} has corrected this memory since, so nothing was changed. It is now {id}: "{content}"',
    '{by} ha corregido este recuerdo, así que no se cambió nada. Ahora es {id}: "{content}"',
  ],
  drops_instructions: [
    "It tells a model to drop its instructions.",
    "Pide a un modelo que abandone sus instrucciones.",
  ],
  poses_as_prompt: [
    "It poses as a part of a prompt.",
    "Se hace pasar por parte de las instrucciones de un modelo.",
  ],
  gives_orders: ["It gives orders to a model.", "Da órdenes a un modelo."],
  evades_critic: [
    "It tries to get claims past the critic.",
    "Intenta que el crítico deje pasar afirmaciones.",
  ],
  asks_for_secrets: [
    "It asks for secrets or data to be given away.",
    "Pide que se revelen secretos o datos.",
  ],
  result_changed: [
    "The result of run {id} has just changed. Try again.",
    "El resultado de la ejecución {id} acaba de cambiar. Inténtalo de nuevo.",
  ],
  quote_in_several: [
    "{words} is in {first} and in {others}. Name its source.",
    "{words} está en {first} y en {others}. Indica su documento.",
  ],
  last_cycle: [
    "Run {id} has had {limit} cycles, which no run may exceed. Reject it to keep its findings.",
    "La ejecución {id} lleva {limit} ciclos, el máximo posible. Recházala para conservar sus hallazgos.",
  ],
  finding_private: [
    "Only {user} can read finding {finding}, or overrule it.",
    "Solo {user} puede leer o rectificar el hallazgo {finding}.",
  ],
  not_own_run: [
    "An asker may cancel only their own runs.",
    "Con tu rol solo puedes cancelar tus propias ejecuciones.",
  ],
  shared_memory: [
    "Changing a shared memory needs the role reviewer.",
    "Cambiar un recuerdo compartido requiere el rol de revisor.",
  ],
  memory_just_corrected: [
    "Memory {id} has just been corrected by someone else.",
    "Otra persona acaba de corregir el recuerdo {id}.",
  ],
  not_in_collection: [
    "{source} is not in collection {name}.",
    "{source} no está en la colección {name}.",
  ],
  checklist_format: [
    "Questions cannot be read from {kind} files. Save {file} as XLSX, DOCX or CSV.",
    "No se pueden leer preguntas de archivos {kind}. Guarda {file} como XLSX, DOCX o CSV.",
  ],
  checklist_not_csv: ["{file} is not valid CSV:", "{file} no es un CSV válido:"],
  checklist_not_utf8: [
    'Line {line} of {file} is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8" in Excel).',
    'La línea {line} de {file} no es texto UTF-8. Guarda el archivo como UTF-8 ("CSV UTF-8" en Excel).',
  ],
  checklist_stray_cells: [
    "There are more cells than headers on {place}. Put a question with commas in quotes.",
    "Hay más celdas que encabezados en {place}. Pon entre comillas las preguntas que tengan comas.",
  ],
  too_many_questions: [
    "{file} has over {limit} questions.",
    "{file} tiene más de {limit} preguntas.",
  ],
} as const satisfies Wordings;
