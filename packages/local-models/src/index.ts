export { LocalModel, MAX_COPIES, ModelUnavailable } from "./local-model.ts";
export { readLocalModelSettings, type LocalModelSettings } from "./settings.ts";
export { buildAnswerModel } from "./language/files.ts";
export { LanguageModel } from "./language/language-model.ts";
export { readAnswerModelSettings, type AnswerModelSettings } from "./language/settings.ts";
