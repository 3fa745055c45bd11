// The fake provider's script: a model that sometimes lies or wastes, behind an API that sometimes fails.
import { startMessagesApi } from "../fakes/messages-api.ts";
import {
  finding,
  findingIn,
  isJudge,
  isSummary,
  questionOf,
  say,
  submit,
  textOf,
  toldIn,
  turnOf,
  use,
  verdicts,
} from "../fakes/scripts.ts";
import { chance, drawn } from "./chance.ts";

const LATENCY_MS = { least: 50, spread: 450 };
const TROUBLE_SHARES = {
  throttled: 0.005,
  limited: 0.01,
  overloaded: 0.015,
  stall: 0.005,
  reset: 0.005,
  close: 0.005,
  error: 0.005,
};
const REFUSALS = {
  throttled: { status: 429, headers: { "retry-after": "1" } },
  limited: { status: 429 },
  overloaded: { status: 529 },
};

const claimsIn = (request) =>
  Array.from(textOf(request.messages[0]).matchAll(/<claim>(.*?)<\/claim>/gs), (match) => match[1]);

const isPlanner = ({ tools }) => tools?.[0].name === "submit_plan";

function researcherReply(run, request) {
  if (run.reply) return run.reply(request);
  const question = questionOf(request);
  const turn = turnOf(request);
  if (run.kind === "spender")
    return { ...use("search", { query: `site${run.site} part ${turn}` }), fillOutput: true };
  if (isPlanner(request))
    return use("submit_plan", { steps: run.truths.map(({ question }) => ({ question })) });
  const truth = run.truths.find((one) => one.question === question);
  // The steps of a plan have answered as they are.
  if (!truth) return submit([]);
  const found = turn > 0 && findingIn(request, truth.sentence);
  if (!found) return use("search", { query: question });
  const revising = toldIn(request).includes("<rejected ");
  const told = run.lie && !revising ? [truth, run.lie] : [truth];
  const { passage } = found.evidence[0];
  return submit(told.map(({ claim, sentence }) => finding(claim, sentence, passage)));
}

function replyTo(run, request) {
  if (isSummary(request)) return say("Nothing yet.");
  if (!isJudge(request)) return researcherReply(run, request);
  const isTrue = (claim) => run.truths.some((truth) => truth.claim === claim);
  return verdicts(request, (claim) => (isTrue(claim) ? "supported" : "unsupported"));
}

function spoil(reply, trouble, request, stallMs) {
  if (!trouble) return reply;
  if (REFUSALS[trouble]) return REFUSALS[trouble];
  // Only a stream has an idle timeout. The judge would be waited for until its five minutes were up.
  if (trouble === "stall" && !request.stream) return { ...reply, delayMs: stallMs, cut: "reset" };
  return { ...reply, cut: trouble };
}

/** `log` has an entry for each call: whose it was, what it asked, and the provider's own record. */
export async function startProvider({ all }, { seed, stallMs, troubled }) {
  const log = [];
  const attempts = new Map();
  let letGo;
  const released = new Promise((resolve) => (letGo = resolve));

  const api = await startMessagesApi(
    async (request, call) => {
      const claims = isJudge(request) ? claimsIn(request) : [];
      const about = claims.join("\n") || (questionOf(request) ?? toldIn(request));
      const run = all[Number(/site(\d+)/.exec(about)?.[1])];
      if (!run) return { status: 400, message: `No run asks this: ${about}`, malformed: true };
      const role = isJudge(request) ? "critic" : "researcher";
      const step = [role, request.tools?.[0].name, about, turnOf(request)].join("|");
      const attempt = (attempts.get(step) ?? 0) + 1;
      attempts.set(step, attempt);
      const trouble =
        troubled && !run.drill ? drawn(TROUBLE_SHARES, seed, "trouble", step, attempt) : undefined;
      const held = run.heldAt === role && attempt === 1 && turnOf(request) === 0;
      log.push({ id: run.id, role, step, claims, trouble, held, call });
      if (held) await released;
      const delayMs = LATENCY_MS.least + LATENCY_MS.spread * chance(seed, "delay", step, attempt);
      return spoil({ ...replyTo(run, request), delayMs }, trouble, request, stallMs);
    },
    // The dearest that a provider can count, so that its bill comes close to what a lease holds.
    { bytesPerToken: 1 },
  );
  return { url: api.url, calls: api.calls, log, releaseHeld: letGo, close: () => api.close() };
}
