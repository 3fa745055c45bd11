// A question that a person has answered gets that answer, for as long as its sources stand.
import type { Bus, Job } from "#bus";
import { DescribeScope, GiveApprovedAnswer, type Assignment, type Scope } from "#contracts";
import { Sources } from "../sources/sources.ts";
import { relocated } from "./rerun.ts";

/** Whether at least half of the earlier documents are in scope, unchanged. */
async function sharesDocuments(bus: Bus, tenant: string, scope: Scope, earlier: readonly string[]) {
  const { marks } = await bus.call(DescribeScope, tenant, { scope, withMarks: true });
  const present = new Set(marks);
  return earlier.filter((mark) => present.has(mark)).length >= earlier.length / 2;
}

export async function givesApprovedAnswer(
  bus: Bus,
  job: Job,
  { approved = [], scope, fence }: Assignment,
) {
  const { tenant, runId } = job;
  for (const { id, evidence, documents } of approved) {
    const moved = await relocated(bus, tenant, evidence);
    // An older answer must not take the place of the one that replaced it.
    if (!moved) return false;
    const [inScope] = await new Sources(bus, job, scope).citable([{ claim: "", evidence: moved }]);
    if (!inScope || (documents && !(await sharesDocuments(bus, tenant, scope, documents))))
      continue;
    return (await bus.call(GiveApprovedAnswer, tenant, { runId, fence, answer: id, moved })).given;
  }
  return false;
}
