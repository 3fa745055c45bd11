export function readCriticSettings(_variables: NodeJS.ProcessEnv, _home: string) {
  return {};
}
export type CriticSettings = ReturnType<typeof readCriticSettings>;
