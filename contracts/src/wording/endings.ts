import type { Wordings } from "./template.ts";

/** Why a run waits, pauses or stops. */
export const ENDINGS = {
  budget_held: [
    "Calls in flight hold the budget.",
    "Las llamadas en curso retienen el presupuesto.",
  ],
  breaker_open: ["The circuit breaker for {name} is open.", "El disyuntor de {name} está abierto."],
  provider_pause: [
    "The provider asked for a pause on {name}.",
    "El proveedor pidió una pausa en {name}.",
  ],
  being_embedded: [
    "The documents are being embedded, which happens once.",
    "Se están indexando los documentos, lo que ocurre una sola vez.",
  ],
  cancelled: ["The run was cancelled.", "La ejecución se canceló."],
  row_cancelled: [
    "The batch was cancelled before this row began.",
    "La lista se canceló antes de empezar esta fila.",
  ],
  job_failed: ["A job could not be handled:", "No se pudo procesar un trabajo:"],
  out_of_time: [
    "The run reached its limit of {limit} seconds.",
    "La ejecución llegó a su límite de {limit} segundos.",
  ],
  out_of_cycles: [
    "The run reached its limit of {limit} cycles.",
    "La ejecución llegó a su límite de {limit} ciclos.",
  ],
  run_limit: [
    "The run's {limit*} cannot cover another call.",
    "El {limit*} de la ejecución no cubre otra llamada.",
  ],
  batch_limit: [
    "The batch's {limit*} cannot cover another call.",
    "El {limit*} de la lista no cubre otra llamada.",
  ],
  tenant_limit: [
    "The tenant's daily {limit*} cannot cover another call.",
    "El {limit*} al día de la organización no cubre otra llamada.",
  ],
  installation_limit: [
    "The installation's daily {limit*} cannot cover another call.",
    "El {limit*} al día de la instalación no cubre otra llamada.",
  ],
  out_of_budget_in_reply: [
    "The budget ran out in the middle of a reply.",
    "El presupuesto se agotó a mitad de una respuesta.",
  ],
  out_of_budget_in_judging: [
    "The budget ran out before the judge had finished.",
    "El presupuesto se agotó antes de que el juez terminara.",
  ],
  loop: ["Stopped as a loop: the model {did*}.", "Detenida por un bucle: el modelo {did*}."],
  cycles_failed: [
    "{failed} of the last {cycles} cycles failed.",
    "Fallaron {failed} de los últimos {cycles} ciclos.",
  ],
  needs_approval: [
    "{call} needs approval, because {why*}.",
    "{call} necesita permiso, porque {why*}.",
  ],
  ended_by: ["{by} ended the run: {words}", "{by} terminó la ejecución: {words}"],
  unreviewed: ["Nobody reviewed it in time.", "Nadie la revisó a tiempo."],
  reply_cut_short: [
    "The model's reply was cut short ({cause}).",
    "La respuesta del modelo quedó cortada ({cause}).",
  ],
  model_declined: [
    "The model declined to go on ({cause}).",
    "El modelo se negó a seguir ({cause}).",
  ],
  key_rejected: [
    "The provider rejected the API key. Check ANTHROPIC_API_KEY.",
    "El proveedor rechazó la clave. Revisa ANTHROPIC_API_KEY.",
  ],
  provider_unreachable: [
    "The provider cannot be reached.",
    "No se puede conectar con el proveedor.",
  ],
  provider_error: [
    "The provider answered {status}: {words}",
    "El proveedor respondió {status}: {words}",
  ],
  needs_provider: [
    "Agent mode needs ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL.",
    "El modo agente necesita ANTHROPIC_API_KEY o ANTHROPIC_BASE_URL.",
  ],
  needs_outline: [
    "Planning a report needs agent mode. Give an outline instead.",
    "Planificar un informe requiere el modo agente. Escribe un esquema.",
  ],
  no_price: [
    'Model {model} has no price, so its cost cannot be bounded. Add it under "models" in the policy file.',
    'El modelo {model} no tiene precio, así que no se puede acotar su coste. Añádelo en "models", en el archivo de política.',
  ],
  needs_answerer: [
    "Local mode needs an answerer. Start one with `cotejo serve answerer`.",
    "El modo local necesita el servicio answerer. Inícialo con `cotejo serve answerer`.",
  ],
  local_too_slow: ["The local model took too long.", "El modelo local tardó demasiado."],
  context_too_small: [
    "The run does not fit the model's context window, even in a new conversation.",
    "La ejecución no cabe en el contexto del modelo, ni siquiera en una conversación nueva.",
  ],
} as const satisfies Wordings;
