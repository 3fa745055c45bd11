// The run as a LangGraph.js graph that checkpoints each step in MongoDB before the next begins.
import { Annotation, DeltaChannel, END, START, StateGraph } from "@langchain/langgraph";
import { MongoDBSaver } from "@langchain/langgraph-checkpoint-mongodb";
import { MongoClient } from "mongodb";
import { obey } from "./child.ts";
import { drive } from "./load.ts";
import { act, criticise, hasSubmitted, opening, reason } from "./steps.ts";
import { claimFor, questionFor } from "./workload.ts";

const client = await MongoClient.connect(process.env.MONGODB_URL, {
  // As Cotejo writes to a standalone server.
  writeConcern: { w: 1, journal: true },
});
const checkpointer = new MongoDBSaver({ client });
await checkpointer.setup();
const results = client.db().collection("results");

const State = Annotation.Root({
  question: Annotation(),
  // The usual channel stores the whole list at each step, and this one only what was added.
  messages:
    process.env.PEER === "tuned"
      ? new DeltaChannel((all, writes) => all.concat(...writes))
      : Annotation({ reducer: (all, added) => all.concat(added), default: () => [] }),
  findings: Annotation(),
});

const graph = new StateGraph(State)
  .addNode("reason", async ({ question, messages }) => {
    const first = messages.length === 0 ? [opening(question)] : [];
    return { messages: [...first, await reason([...messages, ...first])] };
  })
  .addNode("act", ({ messages }) => ({ messages: [act(messages)] }))
  .addNode("criticise", async ({ messages }) => ({ findings: await criticise(messages) }))
  .addNode("finish", async ({ question, findings }, { configurable }) => {
    await results.insertOne({ _id: configurable.thread_id, question, findings });
    return {};
  })
  .addEdge(START, "reason")
  .addConditionalEdges("reason", ({ messages }) => (hasSubmitted(messages) ? "criticise" : "act"))
  .addEdge("act", "reason")
  .addEdge("criticise", "finish")
  .addEdge("finish", END)
  .compile({ checkpointer });

async function inGraph(run) {
  const options = { configurable: { thread_id: `run-${run}` }, durability: "sync" };
  return (await graph.invoke({ question: questionFor(run) }, options)).findings;
}

/** With no graph and no database, which leaves what the SDK costs. */
async function bare(run) {
  const messages = [opening(questionFor(run))];
  for (;;) {
    messages.push(await reason(messages));
    if (hasSubmitted(messages)) return criticise(messages);
    messages.push(act(messages));
  }
}

obey({}, (load) =>
  drive(load, async (run) => {
    const [finding] = await (load.bare ? bare(run) : inGraph(run));
    if (finding?.claim !== claimFor(run)) throw new Error(`The peer got run ${run} wrong.`);
  }),
);
