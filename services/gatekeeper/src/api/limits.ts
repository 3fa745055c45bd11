// How a caller's limits bind the runs that it starts, and the approved answers that reach it.
import {
  ConfineScope,
  DescribeScope,
  LIMITS,
  limitsOf,
  markOf,
  RenewSets,
  type Access,
  type Row,
  type RunAddress,
  type Scope,
  type Workbook,
} from "#contracts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { mayRead } from "../machine/access.ts";
import { LIBRARY_MS } from "../reruns/rerun.ts";
import type { StoredAnswer } from "../research/approved-answers.ts";
import { scopeOf } from "../research/question.ts";
import type { Limited } from "../run/run.ts";

const ANSWERS_PER_READ = 500;

/** Every field in which any kind of request can name documents or another run. */
export interface Naming extends Limited {
  readonly user?: string | undefined;
  readonly documentSets?: Scope;
  readonly follows?: string | undefined;
  readonly rows?: readonly Row[] | undefined;
  readonly parts?: readonly string[] | undefined;
  readonly workbook?: Workbook | undefined;
  readonly claims?: readonly { evidence: readonly { set?: string | undefined }[] }[];
}

async function otherSetsOf({ store }: Gatekeeper, address: RunAddress, request: Naming) {
  const { rows = [], parts = [], claims = [], workbook } = request;
  const stored = await Promise.all(parts.map((hash) => store.batchParts.get(address, hash)));
  const sets = [
    ...[...rows, ...stored.flat()].flatMap((row) => row?.documentSets ?? []),
    ...claims.flatMap(({ evidence }) => evidence.flatMap(({ set }) => set ?? [])),
    ...(workbook ? [workbook.set] : []),
  ];
  return [...new Set(sets)];
}

/** The request as its caller may make it. One that names no documents gets the caller's. */
export async function withinLimits<R extends Naming>(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  request: R,
  access: Access | undefined,
): Promise<R> {
  const { bus, runs } = gatekeeper;
  const { tenant } = address;
  const limitedTo = limitsOf(access);
  // A rerun starts from the earlier request, whose limits were another caller's.
  if (!access || !limitedTo) return request.limitedTo ? { ...request, limitedTo } : request;
  const limited = { ...request, user: access.user, limitedTo };
  const followed = request.follows === undefined ? undefined : { tenant, runId: request.follows };
  if (followed) await runs.checkAccess(followed, access);
  if (!limitedTo.collections) return limited;

  const confine = async (scope: Scope) =>
    (await bus.call(ConfineScope, tenant, { scope }, LIBRARY_MS, access)).scope;
  const others = await otherSetsOf(gatekeeper, address, request);
  while (others.length > 0) await confine(others.splice(0, LIMITS.setsPerRun));
  // A resend is the same request, although the collections may have changed since.
  const first = await runs.read(address);
  const earlier = followed && (await runs.get(followed));
  const kept = earlier && "revisions" in earlier ? scopeOf(earlier) : undefined;
  const documentSets =
    request.documentSets ??
    (first && mayRead(first.request, access) ? first.request.documentSets : undefined) ??
    (kept && (await bus.call(RenewSets, tenant, { documentSets: kept }, LIBRARY_MS)).documentSets);
  return { ...limited, documentSets: await confine(documentSets) };
}

const quotesOf = ({ answer }: StoredAnswer) =>
  answer?.findings.flatMap(({ evidence }) => evidence) ?? [];

/** With no quote, only the limits of its run say what an answer may be about. */
export const mayBeGiven = (stored: StoredAnswer, access: Access | undefined) =>
  quotesOf(stored).length > 0 ||
  mayRead(stored.asker ?? {}, access && { ...access, ownRuns: false });

/** Those that its runs could be given, less those of runs that are not its own, if it has that limit. */
export async function answersWithin({ bus, store }: Gatekeeper, tenant: string, access: Access) {
  const described =
    access.collections &&
    (await bus.call(DescribeScope, tenant, { withMarks: true }, LIBRARY_MS, access));
  const marks = described && new Set(described.marks);
  const isShown = (stored: StoredAnswer) =>
    mayBeGiven(stored, access) &&
    !(access.ownRuns && stored.asker && stored.asker.user !== access.user) &&
    quotesOf(stored).every(({ snapshot }) => marks?.has(markOf(snapshot)) ?? true);
  const shown: StoredAnswer[] = [];
  for (let skip = 0; ; skip += ANSWERS_PER_READ) {
    const page = await store.answers.list(tenant, { skip, limit: ANSWERS_PER_READ });
    shown.push(...page.filter(isShown));
    if (page.length < ANSWERS_PER_READ) return shown;
  }
}
