// Local mode's prompts. Each starts the same way for every question, and that part is read once.
import type { LocalPrompt } from "#contracts";
import type { Language } from "#search";

/** Raise it with any change here, and fit the critic's thresholds for short answers again. */
export const LOCAL_PROMPTS_VERSION = "local@2";

type Opening = Pick<LocalPrompt, "system" | "turns">;

export const ANSWERING: Opening = {
  system:
    "Answer each question from the numbered sentences above it, in a few of their words. " +
    '"You" is the organisation that wrote them, and it does what its rules require. ' +
    "If no sentence is about the very thing that is asked, answer Unknown. Silence is never a No.",
  turns: [
    [
      "Loans:\n[1] Members must return books within 21 days.\n" +
        "[2] Maps are for use in the reading room only.\n" +
        "[3] The archivist inspects the rare books each spring.\n" +
        "Question: Can visitors take maps home?",
      "Answer: No\nSentence: [2]",
    ],
    ["Question: Do you inspect maps every year?", "Answer: Unknown"],
    ["Question: How long can readers keep a book?", "Answer: 21 days\nSentence: [1]"],
    ["Question: Who repairs the rare books?", "Answer: Unknown"],
    ["Question: Is there an annual check of rare volumes?", "Answer: Yes\nSentence: [3]"],
  ],
};

/** After a question that takes a value. Without it, the model writes whole sentences. */
export const FORMS = {
  value: "(Only the key words, no sentence. Or Unknown.)",
  list: "(Only the items, no sentence. Or Unknown.)",
};

export const STATING: Record<Language, Opening> = {
  en: {
    system: "Turn the question and its answer into one statement. Keep their words, and add none.",
    turns: [
      ["Do you wash your boats before each trip? Yes", "We wash our boats before each trip."],
      ["Must guests book a table? Yes", "Guests must book a table."],
      ["How often is the pool cleaned? twice a week", "The pool is cleaned twice a week."],
    ],
  },
  es: {
    system:
      "Convierte la pregunta y su respuesta en una afirmación. Usa sus palabras, y ninguna más.",
    turns: [
      ["¿Lavan sus barcos antes de cada viaje? Sí", "Lavamos nuestros barcos antes de cada viaje."],
      ["¿Deben reservar los huéspedes? Sí", "Los huéspedes deben reservar."],
      ["¿Cada cuánto se limpia la piscina? a diario", "La piscina se limpia a diario."],
    ],
  },
};

/** By the language to translate into. */
export const TRANSLATING: Record<Language, Opening> = {
  en: {
    system: "Translate the question into English. Do not answer it.",
    turns: [["¿Lavan sus barcos antes de cada viaje?", "Do you wash your boats before each trip?"]],
  },
  es: {
    system: "Traduce la pregunta al español. No la respondas.",
    turns: [["Do you wash your boats before each trip?", "¿Lavan sus barcos antes de cada viaje?"]],
  },
};
