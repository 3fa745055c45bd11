import { digest, oneLine } from "#runtime";
import type { Run } from "../run/run.ts";

/** Only what cannot change the meaning goes: "C++" is not "C", and "papá" is not "papa". */
export const normalised = (question: string) =>
  oneLine(question.normalize("NFC").toLowerCase())
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[¿¡]|[\s?!.]+$/g, "")
    .trim();

/** `basis` stands for the snapshots in scope, the user's preferences, the models and the prompts. */
export const reuseKeyOf = ({ request, mode }: Run, basis: string) =>
  digest([normalised(request.question), basis, mode, request.strategy, request.user]);
