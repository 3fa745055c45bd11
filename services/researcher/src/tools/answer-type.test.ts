import { expect, it } from "vitest";
import { answerTypeOf } from "./answer-type.ts";

it.each([
  ["Do you tell guests when the pool is shut?", "yesno"],
  ["4.2 For night trips, is a pilot required?", "yesno"],
  ["When a guest leaves, is the room cleaned?", "yesno"],
  ["Please confirm that boats are insured.", "yesno"],
  ["Do you hire guides? If so, describe their training.", "yesno"],
  ["¿Avisan cuando la piscina está cerrada?", "yesno"],
  ["Do you hire guides? If yes, how many?", "number"],
  ["¿Cada cuánto se limpia la piscina?", "number"],
  ["When does the season open?", "date"],
  ["¿Cuáles son los puertos de salida?", "list"],
  ["Can you describe the route?", "text"],
  ["Who is the pilot, and is he licensed?", "text"],
  ["¿Quien firma el parte?", "text"],
])("takes %j for %s", (question, type) => expect(answerTypeOf({ question })).toBe(type));
