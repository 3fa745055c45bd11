import type { Bus } from "#bus";
import { GetBriefing, GetCheckMode, type Assignment, type Briefing } from "#contracts";
import { digest, isOutage } from "#runtime";

/** A run can do without memory, and does not wait long for it. */
const PATIENCE_MS = 2_000;

const orAbsent = <Reply>(call: Promise<Reply>) =>
  call.catch((error: unknown) => (isOutage(error) ? undefined : Promise.reject(error)));

export async function briefingFor(
  bus: Bus,
  tenant: string,
  assignment: Assignment,
): Promise<Briefing | undefined> {
  const { memory, question, user, scope, access } = assignment;
  if (!memory) return undefined;
  return orAbsent(bus.call(GetBriefing, tenant, { question, user, scope }, PATIENCE_MS, access));
}

/**
 * All that an answer rests on besides its question, or nothing if it must not be reused. `makers`
 * are the researcher's models and prompts.
 */
export async function basisOf(
  bus: Bus,
  tenant: string,
  { web, parent, earlier }: Assignment,
  briefing: Briefing | undefined,
  makers: unknown,
): Promise<string | undefined> {
  if (!briefing?.basis || web || parent || earlier) return undefined;
  // An answer that a laxer critic passed is not one that today's would.
  const critic = await orAbsent(bus.call(GetCheckMode, tenant, {}, PATIENCE_MS));
  return critic && digest([briefing.basis, makers, critic]);
}
