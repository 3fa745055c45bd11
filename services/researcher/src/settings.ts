export function readResearcherSettings(_variables: NodeJS.ProcessEnv, _home: string) {
  return {};
}
export type ResearcherSettings = ReturnType<typeof readResearcherSettings>;
