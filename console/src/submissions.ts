import pLimit from "p-limit";
import type { ResearchRequest } from "#contracts";
import { api, newId, type Row } from "./api.ts";
import { Store } from "./store.ts";

export const MAX_QUESTIONS = 2_000;
const CONCURRENT_REQUESTS = 3;

export type Settings = Omit<ResearchRequest, "question">;

interface Checklist {
  readonly settings: Settings;
  readonly rows: readonly Row[];
}

/** The checklists that are not yet wholly accepted, by batch. */
export const submissions = new Store<
  Record<string, { total: number; error?: unknown } | undefined>
>({});

const prefixOf = (tokenId: string) => `checklist:${tokenId}:`;

/** It is stored until its last row is accepted, so a reload goes on with it. Returns its batch. */
export function submitChecklist(tokenId: string, checklist: Checklist): string {
  const batch = newId();
  localStorage.setItem(prefixOf(tokenId) + batch, JSON.stringify(checklist));
  void resume(tokenId, batch);
  return batch;
}

export function resumeChecklists(tokenId: string): void {
  const prefix = prefixOf(tokenId);
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(prefix)) void resume(tokenId, key.slice(prefix.length));
  }
}

/** Sends no more of its rows. */
export const abandon = (tokenId: string, batch: string) => {
  localStorage.removeItem(prefixOf(tokenId) + batch);
  submissions.set({ ...submissions.value, [batch]: undefined });
};

/** A row's id is fixed, so sending it again starts nothing new. */
export async function resume(tokenId: string, batch: string): Promise<void> {
  const stored = localStorage.getItem(prefixOf(tokenId) + batch);
  if (!stored) return;
  const { settings, rows }: Checklist = JSON.parse(stored);
  const total = rows.length;
  submissions.set({ ...submissions.value, [batch]: { total } });
  const limit = pLimit(CONCURRENT_REQUESTS);
  try {
    await limit.map(rows, (row, index) => {
      const id = `${batch}-${String(index + 1).padStart(5, "0")}`;
      return submissions.value[batch] && api.submit({ ...settings, ...row, batch, id });
    });
    abandon(tokenId, batch);
  } catch (error) {
    limit.clearQueue();
    submissions.set({ ...submissions.value, [batch]: { total, error } });
  }
}
