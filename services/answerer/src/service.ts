import type { Worker } from "#bus";
import { completeOn, endTurnOn, GetLocalMode, TakeTurn } from "#contracts";
import { LanguageModel, type AnswerModelSettings } from "#local-models";
import { CotejoError, inTime, newId, stopAll, type Stop } from "#runtime";
import type { Store } from "#store";
import { Turns } from "./turns.ts";

/** The longest that a call is held, so that its caller soon learns of a replica that has died. */
const HOLD_MS = 1_000;
const LAPSE_MS = 15_000;
/** The model takes 2 GB, which a stack that seldom uses it should have back. */
const IDLE_MS = 15 * 60_000;

/** Runs local mode's language model, for one run at a time. It loads nothing until it is asked. */
export async function startAnswerer(
  { bus }: Worker,
  store: Store,
  settings: { answerModel: AnswerModelSettings },
): Promise<Stop[]> {
  const replica = newId();
  const turns = new Turns(LAPSE_MS);
  let progress: string | undefined;
  const model = new LanguageModel(settings.answerModel, (message) => (progress = message));
  const idle = setTimeout(() => model.unload(), IDLE_MS).unref();
  // The model remembers its last prompts.
  store.onErase(() => model.unload());

  const stops = [
    bus.serve(GetLocalMode, ({ load }) => {
      const { name, version, download, problem } = model;
      // Whoever takes a turn is told of a failure.
      if (load && !problem) model.load().catch(() => {});
      if (load) idle.refresh();
      return { model: name, version, download, problem };
    }),

    bus.serve(TakeTurn, async (claimant, tenant) => {
      idle.refresh();
      if (!(await inTime(HOLD_MS, model.load())))
        return { waiting: progress ?? `Loading ${model.name}.` };
      progress = undefined;
      const turn = await turns.take({ ...claimant, tenant }, HOLD_MS);
      return turn
        ? { replica, turn: turn.id, model: model.name }
        : { waiting: "The model is answering other questions." };
    }),

    bus.serve(completeOn(replica), async ({ turn: id, leaseId, prompt }, tenant) => {
      const turn = turns.held(tenant, id);
      if (!turn) throw new CotejoError("not_found", "The turn with the model has lapsed.");
      if (turn.work?.leaseId !== leaseId) {
        const before = turn.work?.done.catch(() => {});
        const done = Promise.resolve(before).then(() => model.complete(prompt, turn.signal));
        turn.work = { leaseId, done };
      }
      const { done } = turn.work;
      return (await inTime(HOLD_MS, done)) ? { completion: await done } : {};
    }),

    bus.serve(endTurnOn(replica), ({ turn: id }, tenant) => {
      const turn = turns.held(tenant, id);
      if (turn) void turns.end(turn);
      return {};
    }),
  ];
  return [
    () =>
      stopAll(stops).finally(() => {
        clearTimeout(idle);
        model.unload();
      }),
  ];
}
