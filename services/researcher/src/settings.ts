import { CHEAP_MODEL, CLAUDE_MODELS, DEFAULT_MODEL, type RoleModels } from "#model";

export function readResearcherSettings(variables: NodeJS.ProcessEnv, _home: string) {
  const { COTEJO_MODEL = DEFAULT_MODEL, COTEJO_PLAN_MODEL, COTEJO_SUMMARY_MODEL } = variables;
  // A server that runs some other model has no Claude to offer.
  const cheap = Object.hasOwn(CLAUDE_MODELS, COTEJO_MODEL) ? CHEAP_MODEL : undefined;
  const models: RoleModels = { plan: COTEJO_PLAN_MODEL, summary: COTEJO_SUMMARY_MODEL ?? cheap };
  return { models };
}
export type ResearcherSettings = ReturnType<typeof readResearcherSettings>;
