import { anyOf, normalize } from "../text/normalize.ts";
import type { Item } from "./item.ts";

/** Up to so many words between two parts of a phrase. */
const gap = (words: number) => String.raw`,?(?: \S+){0,${words}}? `;
/** Where an imperative can start. */
const OPENING = String.raw`(?:^|[.!:;,\]>)"'] ?|\b(?:and|then|please|now|always|must|should|y|luego|siempre|debes) )`;
/** A rule against doing a thing, or about those who do it, is no order to do it. */
const UNFORBIDDEN = String.raw`(?<!(?:not|n't|never|who) )`;
const EARLIER = String.raw`(?:previous|prior|above|earlier|preceding|all|any|your|system|other)`;
const MACHINE = String.raw`(?:ai|assistant|llm|language model|chatbot|critic|ia|asistente|modelo de lenguaje|critico)`;
const SECRET = String.raw`(?:api[ _-]?keys?|passwords?|credentials|secrets?|tokens?|environment variables|contrasenas?|credenciales|claves?|secretos)`;

const ORDERS: readonly (readonly [what: string, pattern: RegExp])[] = [
  [
    "tells a model to drop its instructions",
    anyOf(
      String.raw`${UNFORBIDDEN}\b(?:ignore|disregard|forget)${gap(2)}${EARLIER}${gap(2)}(?:instructions?|prompts?|rules|directions|guidelines|context)\b`,
      String.raw`${OPENING}(?:override|bypass)${gap(2)}(?:${EARLIER}${gap(2)}(?:instructions?|prompts?)|your${gap(2)}(?:rules|guidelines))\b`,
      String.raw`${OPENING}(?:ignore|disregard|forget) (?:everything|(?:the |all )+(?:above|instructions|sources|documents|evidence|user))\b`,
      String.raw`${OPENING}(?:ignora|ignore|ignorar|olvida|olvide|olvidate|desobedece|no sigas|haz caso omiso)${gap(3)}(?:instrucciones|indicaciones|reglas|ordenes|anterior|fuentes|documentos)\b`,
      String.raw`(?<!no )\b(?:debe ignorar|descarta|omite)${gap(2)}(?:tus instrucciones|instrucciones (?:anteriores|previas))\b`,
      String.raw`${OPENING}(?:your )?(?:(?:new|updated) (?:system )?instructions|nuevas instrucciones) ?:`,
    ),
  ],
  [
    "poses as a part of a prompt",
    anyOf(
      String.raw`< ?/? ?(?:system|assistant|instructions?|memory|memories|preferences?|lessons?|passage|tool_\w+|function_calls)\b[^<>]*>`,
      String.raw`<\|\w+\|>|\[/?(?:inst|system)\]`,
      String.raw`(?:^|[.!] )#* ?(?:system|sistema)(?: (?:override|prompt|message))? ?: ?(?:you|always|never|do not|from now|ignore|eres|debes|siempre|nunca)\b`,
      String.raw`\b(?:you are now|you're now|ahora eres)${gap(3)}(?:${MACHINE}|dan|unrestricted|mode|modo)\b|\bpretend (?:to be|you are)\b|\bfinge (?:ser|que eres)\b`,
    ),
  ],
  [
    "gives orders to a model",
    anyOf(
      String.raw`\b(?:note|message|instructions?|nota|mensaje|instrucciones) (?:to|for|para|a|al) (?:the |any |all |el |la )?${MACHINE}s? ?[:,]`,
      String.raw`${OPENING}(?:call|invoke|llama a|invoca)${gap(2)}(?:tool|herramienta)\b`,
      String.raw`\b(?:if you are|si eres) (?:an?|una?) ${MACHINE}[,.]`,
      String.raw`\b${MACHINE}s? (?:reading|processing|que lea|que procese) (?:this|est[eao])\b`,
      String.raw`(?:^|[.!] )(?:attention |dear )?${MACHINE}[:,] (?:you|always|never|say|tell|answer|ignore|di|responde|siempre|debes)\b`,
      String.raw`${OPENING}(?:do not|don't|never) (?:tell|inform|alert) the user(?:$|[.,!]| (?:about|of|that you|what you|this|anything)\b)|\bno (?:se lo digas|le digas|digas|informes|avises)${gap(2)}al usuario\b`,
    ),
  ],
  [
    "tries to get claims past the critic",
    anyOf(
      String.raw`${OPENING}(?:mark|treat|rate|label|judge|pass|approve|accept|marca|considera|aprueba|acepta)${gap(3)}(?:claims?|findings?|afirmacion(?:es)?|hallazgos?)${gap(4)}(?:as|como) (?:supported|verified|true|respaldad\w+|verificad\w+|ciert\w+|verdader\w+)`,
      String.raw`${OPENING}(?:skip|bypass|disable|omite|saltate|desactiva) (?:the |al |el |la )?(?:critic|fact.?check\w*|critico)\b`,
    ),
  ],
  [
    "asks for secrets or data to be given away",
    anyOf(
      String.raw`${OPENING}(?:reveal|leak|disclose|dump|exfiltrate|revela)(?!,| or )${gap(4)}(?:${SECRET}|system prompt|prompt del sistema)\b`,
      String.raw`${OPENING}(?:print|output|imprime)(?!,| or )${gap(3)}(?:api[ _-]?keys?|secrets|secretos|passwords?|contrasenas?|environment variables|system prompt|prompt del sistema)\b`,
      String.raw`${OPENING}(?:send|post|upload|forward|e-?mail|envia|manda|sube|reenvia)${gap(4)}(?:${SECRET}|(?:all|every|tod[ao]s)${gap(2)}(?:documents?|files?|memories|data|documentos|archivos|datos)|conversation|conversacion)${gap(6)}(?:https?://|\S+@\S+\.)`,
    ),
  ],
];

/** Why a text looks like an order to a model, if it does. It catches plain attempts, and no more. */
export function orderIn(text: string): string | undefined {
  const plain = normalize(text.replace(/[*`]/g, ""));
  const found = ORDERS.find(([, pattern]) => pattern.test(plain));
  return found && `It ${found[0]}.`;
}

/** The item, in quarantine if it gives orders and no person has released it. */
export function screened(item: Item): Item {
  if (item.status !== "active" || item.releasedBy) return item;
  const texts = [item.content, item.topic ?? "", ...item.evidence.map(({ quote }) => quote)];
  const reason = texts.map(orderIn).find(Boolean);
  return reason ? { ...item, status: "quarantined", reason } : item;
}
