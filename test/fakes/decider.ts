import { openDecider } from "#decider";

/** Answers the questions that it has a script for, and leaves the rest to the rules. */
export async function scriptedDecider(answers) {
  const rules = await openDecider(undefined);
  return {
    name: "scripted",
    decide: async (name, state, leases) => answers[name] ?? rules.decide(name, state, leases),
  };
}
