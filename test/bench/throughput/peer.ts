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

const graphWith = (messages) =>
  new StateGraph(Annotation.Root({ question: Annotation(), messages, findings: Annotation() }))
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

const through = (graph) => async (run) => {
  const options = { configurable: { thread_id: `run-${run}` }, durability: "sync" };
  return (await graph.invoke({ question: questionFor(run) }, options)).findings;
};

/** With no graph and no database, which leaves what the SDK costs. */
async function bare(run) {
  const messages = [opening(questionFor(run))];
  for (;;) {
    messages.push(await reason(messages));
    if (hasSubmitted(messages)) return criticise(messages);
    messages.push(act(messages));
  }
}

const WAYS = {
  // The usual channel stores the whole list at each step, and `DeltaChannel` only what was added.
  usual: through(
    graphWith(Annotation({ reducer: (all, added) => all.concat(added), default: () => [] })),
  ),
  delta: through(graphWith(new DeltaChannel((all, writes) => all.concat(...writes)))),
  bare,
};

obey({}, (load) =>
  drive(load, async (run) => {
    const [finding] = await WAYS[load.way](run);
    if (finding?.claim !== claimFor(run)) throw new Error(`The peer got run ${run} wrong.`);
  }),
);
