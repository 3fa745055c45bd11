import type { RunMode } from "#contracts";

const FORM = /\.(?:xlsx|xlsm|docx)$/i;

/**
 * The mode that a checklist is offered in. Extraction would leave a form's answer cells empty, so
 * with no provider the local model fills it, as it does for `cotejo fill`.
 */
export const modeFor = (name: string, chosen: RunMode, offered: readonly RunMode[]): RunMode =>
  FORM.test(name) && !offered.includes("agent") ? "local" : chosen;
