// Scripted researchers, critics and memory. They speak the real protocol, and a question's first word
// says what its researcher does. A claim says of itself whether it is true.
import { Superseded } from "#bus";
import {
  Admitted,
  CheckAdmitted,
  ClaimCheck,
  ClaimJob,
  ClaimsChecked,
  Closed,
  CombinedLease,
  GetReportNotes,
  Judged,
  Lease,
  ParkRun,
  Passed,
  Proposed,
  ReportCycle,
  ReuseAnswer,
  Settle,
} from "#contracts";
import { invalid, isOutage, sha256 } from "#runtime";
import { persistently } from "./bus.ts";

const HARMLESS = { destructive: false, reach: "tenant", reversible: true };
const LARGE = { findings: 150, padding: " ñ".repeat(700) };

const modelCall = (purpose) => ({
  kind: "model",
  purpose,
  provider: "simulated",
  model: "main",
  inputTokens: 1_000,
  freshInputTokens: 1_000,
  maxOutputTokens: 1_500,
  minOutputTokens: 200,
  effort: "low",
});
const toolCall = (tool, effects) => ({
  kind: "tool",
  tool,
  effects,
  input: "{}",
  fingerprint: tool,
});

class Interrupted extends Error {
  constructor({ cause, reason }) {
    super(reason);
    this.interruption = { cause, reason };
  }
}
class Parked extends Error {}

/** One job's side of lease, call, settle. It sometimes puts a settlement off until its next lease. */
function leaseClient({ random, provider }, { clock }, bus, job, holder) {
  const { tenant, runId } = job;
  const call = (contract, body) =>
    persistently(clock, () => bus.call(contract, tenant, { ...body, runId }));
  let owed = [];
  const settleOwed = () =>
    Promise.all(owed.splice(0).map((settlement) => call(Settle, settlement)));

  async function report(cycle) {
    const { ruling } = await call(ReportCycle, cycle);
    if (!ruling) throw new Superseded();
    if (ruling.interruption) throw new Interrupted(ruling.interruption);
  }

  async function acquire(wanted, cycle) {
    for (let asked = 0; ; asked++) {
      const leaseId = random.id();
      const request = { runId, leaseId, holder, call: wanted, cycle, settlements: owed };
      let reply;
      try {
        reply = await bus.call(owed.length > 0 || cycle ? CombinedLease : Lease, tenant, request);
      } catch (error) {
        if (!isOutage(error)) throw error;
        owed.push({ leaseId, outcome: "released" });
        await settleOwed();
        await clock.sleep(100);
        continue;
      }
      owed = [];
      if (reply.outcome === "granted") return { ...reply, leaseId };
      if (reply.outcome === "denied") return undefined;
      if (reply.outcome === "superseded") throw new Superseded();
      if (reply.outcome === "refused") throw new Interrupted(reply);
      if (reply.outcome === "report") await report(cycle);
      else if (reply.ms >= 500 && holder.role === "researcher" && random.chance(0.05))
        throw new Parked();
      // Less eagerly than a real worker, or a long wait would be most of the simulation's work.
      else await clock.sleep(Math.min(reply.ms * (1 + asked ** 2), 30_000));
      cycle = undefined;
    }
  }

  return {
    settleOwed,
    async use(wanted, { cycle, greedy } = {}) {
      for (let attempt = 1; ; attempt++) {
        const grant = await acquire(wanted, attempt === 1 ? cycle : undefined);
        if (!grant) return;
        const { ms, ...settlement } = provider.call(job, grant.leaseId, wanted, grant, greedy);
        await clock.sleep(ms);
        owed.push({ ...settlement, leaseId: grant.leaseId });
        if (settlement.failure || random.chance(0.2)) await settleOwed();
        if (!settlement.failure) return;
        if (attempt >= grant.maxAttempts)
          throw new Interrupted({ cause: "failed", reason: "Scripted." });
        await clock.sleep(500);
      }
    },
  };
}

/** Runs a script, and turns a refusal into what it hands on. */
async function unlessInterrupted(leases, script) {
  try {
    await script();
    return undefined;
  } catch (error) {
    if (error instanceof Interrupted) return error.interruption;
    throw error;
  } finally {
    await leases.settleOwed();
  }
}

export function startResearcher(world, host, bus) {
  const { random } = world;

  async function report({ tenant, runId }, { round }, leases, proposal) {
    const { findings } = await bus.call(GetReportNotes, tenant, { runId });
    await leases.use(modelCall("plan"));
    const questionOf = () =>
      `${random.pick(["plain", "plain", "lie", "risk", "poison", "spend"])} step`;
    const sectionOf = () => ({ heading: "H", questions: [questionOf()] });
    const sections = Array.from({ length: random.between(1, 4) }, sectionOf);
    if (round === 0)
      return (proposal.planned = { outline: { title: "T", sections }, documents: [] });
    const from = findings.map(({ id }) => id);
    const derived = ["True", "False"].map((truth) => ({
      claim: `${truth} ${tenant} ${runId} derived`,
      from,
    }));
    const written = { layout: "prose", sentences: [1, 0] };
    if (from.length > 0) proposal.draft = { derived, summary: [0, 1], sections: [written] };
  }

  async function research(job, assignment, leases, proposal) {
    const { question, fence, round, mode, steps, rejected } = assignment;
    const [script] = question.split(" ");
    const claim = (truth, quote = "A quote.") => {
      const text = `${truth} ${job.tenant} ${job.runId} ${round} ${proposal.claims.length}`;
      // Each has a source of its own, or one overrule would stop them all.
      const snapshot = `sha256:${sha256(text)}`;
      const evidence = { source: `${text}.md`, snapshot, start: 0, end: 1, quote };
      proposal.claims.push({
        claim: text,
        evidence: [evidence, evidence, evidence].slice(0, quote.length > 99 ? 3 : 1),
      });
    };
    const think = (options) => leases.use(modelCall("research"), options);
    const cycle = (index, news) => ({
      runId: job.runId,
      fence,
      index: 100 * fence + index,
      calls: [{ tool: "search", fingerprint: news ? random.id() : "same", failed: false }],
      evidence: { before: "a", after: news ? "b" : "a" },
      tools: ["search"],
    });
    if (script === "poison") throw invalid("Scripted.");
    if (mode === "extractive") return claim("True");

    if (assignment.report) return report(job, assignment, leases, proposal);
    await think({ greedy: script === "spend" });
    if (
      script.startsWith("plan") &&
      (steps.length === 0 || (steps.length < 4 && random.chance(0.3)))
    ) {
      const scripts =
        script === "planToSpend" ? ["spend"] : ["plain", "plain", "lie", "risk", "poison"];
      const stepOf = () => ({ question: `${random.pick(scripts)} step`, reason: "Scripted." });
      proposal.delegated = Array.from({ length: random.between(1, 3) }, stepOf);
      return;
    }
    if (script === "lie" && (rejected.length === 0 || random.chance(0.5))) claim("False");
    claim("True");
    if (script === "large")
      for (let n = 1; n < LARGE.findings; n++) claim(n % 9 ? "True" : "False", LARGE.padding);
    if (script === "risk") await leases.use(toolCall("unknown"));
    if (script === "search") {
      await leases.use(toolCall("search", HARMLESS));
      await leases.use(toolCall("paid", HARMLESS));
      await think({ cycle: cycle(1, true) });
    }
    // These three go on until the gatekeeper stops them.
    const endless = script === "spend" || script === "loop" || (script === "dawdle" && round === 0);
    for (let index = 1; endless; index++)
      await think({ cycle: cycle(index, script !== "loop"), greedy: script === "spend" });
  }

  const take = async ({ job: number }, job) => {
    const { tenant, runId, messageKey } = job;
    const { assignment } = await bus.call(ClaimJob, tenant, {
      runId,
      job: number,
      messageKey,
      defaultMode: "agent",
    });
    if (!assignment) return;
    const { question, fence, round, mode, passed, parent } = assignment;
    const basis = question.startsWith("usual") ? "unchanged" : undefined;
    if (
      basis &&
      round === 0 &&
      (await bus.call(ReuseAnswer, tenant, { runId, fence, basis })).reused
    )
      return;
    const leases = leaseClient(world, host, bus, job, { role: "researcher", round, fence });
    const proposal = { claims: [], answered: true, gaps: [], prompts: [], basis };
    try {
      const interruption = await unlessInterrupted(leases, () =>
        research(job, assignment, leases, proposal),
      );
      const handoff = { job: number, round, mode, question, passed, parent: parent?.id };
      await bus.enqueue(Proposed, job, { ...proposal, ...handoff, interruption }, String(number));
    } catch (error) {
      if (!(error instanceof Parked)) throw error;
      await bus.call(ParkRun, tenant, { runId, fence });
    }
  };
  return Promise.all([bus.consume(Admitted, take), bus.consume(Closed, async () => {})]);
}

export function startCritic(world, host, bus) {
  const { random, audit } = world;

  async function judge(job, holder, mode, claims) {
    const leases = leaseClient(world, host, bus, job, {
      role: "critic",
      delivery: random.id(),
      ...holder,
    });
    const needsJudge = mode === "agent" && claims.length > 0 && random.chance(0.5);
    const interruption = await unlessInterrupted(
      leases,
      () => needsJudge && leases.use(modelCall("judge")),
    );
    const findings = claims.map((one) => {
      const verdict = interruption
        ? "not_checked"
        : one.claim.startsWith("True")
          ? "supported"
          : "unsupported";
      if (verdict === "supported") audit.passedByCritic.add(one.claim);
      return { ...one, verdict, reason: "Scripted.", checks: [], score: 1 };
    });
    return { findings, interruption };
  }

  /** The run is past this round, so no critic has anything more to do with the job. */
  const unlessSuperseded = (handler) => (body, job) =>
    handler(body, job).catch((error) =>
      error instanceof Superseded ? undefined : Promise.reject(error),
    );

  async function judgeProposal({ claims: proposed, ...proposal }, job) {
    const claims = proposal.draft?.derived.map((one) => ({ ...one, evidence: [] })) ?? proposed;
    const { round, job: number, mode } = proposal;
    const { findings, interruption } = await judge(job, { round, job: number }, mode, claims);
    const verdicts = { ...proposal, findings, interruption: proposal.interruption ?? interruption };
    await bus.enqueue(Judged, job, verdicts, String(number));
  }

  async function check({ job: number }, job) {
    const { tenant, runId, messageKey } = job;
    const { request } = await bus.call(ClaimCheck, tenant, {
      runId,
      job: number,
      messageKey,
      defaultMode: "agent",
    });
    if (!request) return;
    const { findings, interruption } = await judge(job, { round: 0 }, request.mode, request.claims);
    await bus.enqueue(
      ClaimsChecked,
      job,
      { claims: findings, prompts: [], interruption },
      String(number),
    );
  }

  return Promise.all([
    bus.consume(Proposed, unlessSuperseded(judgeProposal)),
    bus.consume(CheckAdmitted, unlessSuperseded(check)),
  ]);
}

export const startMemory = ({ audit }, _host, bus) =>
  bus.consume(Passed, async ({ findings }, run) => audit.delivered(run, findings));
