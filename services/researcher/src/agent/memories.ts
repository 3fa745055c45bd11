// Which of people's memories a conversation holds, so that a forgotten one is never sent again.
import { ConfirmMemories } from "#contracts";
import { isOutage, retryOnOutage } from "#runtime";
import type { Checkpoint } from "../state/checkpoints.ts";
import type { Agent } from "./agent.ts";

/** As long as a restart takes. */
const PATIENCE_MS = 3_000;

export function withMemories({ sources, briefing }: Agent, state: Checkpoint): Checkpoint {
  const preferences = briefing?.preferences ?? [];
  const given = new Map(sources.recalled);
  for (const preference of preferences) given.set(preference.id, preference.private ?? false);
  if (given.size === 0) return state;
  return {
    ...state,
    memories: [...new Set([...(state.memories ?? []), ...given.keys()])],
    private: state.private || [...given.values()].includes(true),
  };
}

/** One that memory cannot confirm counts as forgotten, since a run can do without it. */
export async function holdsForgotten({ bus, leases }: Agent, { memories = [] }: Checkpoint) {
  if (memories.length === 0) return false;
  const { tenant, signal } = leases.job;
  const confirm = () => bus.call(ConfirmMemories, tenant, { ids: [...memories] });
  return retryOnOutage(confirm, { signal, forMs: PATIENCE_MS }).then(
    ({ active }) => !active,
    (error: unknown) => isOutage(error) || Promise.reject(error),
  );
}
