// The work of a run with nothing around it: Cotejo's prompts, tools and ranking, called directly.
import Anthropic from "@anthropic-ai/sdk";
import { headed, queryTermsOf, rank, Segment } from "#search";
import { leanFetch } from "../../../packages/model/src/lean-fetch.ts";
import { assemble } from "../../../packages/model/src/stream.ts";
import { JUDGE_PROMPT } from "../../../services/critic/src/judge/prompt.ts";
import { RESEARCH_PROMPT } from "../../../services/researcher/src/prompts/research.ts";
import { describeTool } from "../../../services/researcher/src/tools/tool.ts";
import {
  PASSAGES_PER_SEARCH,
  recall,
  TOOLS,
} from "../../../services/researcher/src/tools/built-in.ts";
import { API_KEY } from "../../fakes/messages-api.ts";
import { DOCUMENTS, MODEL } from "./workload.ts";

const CACHED = { type: "ephemeral" };
const tools = TOOLS.filter((tool) => tool !== recall).map(describeTool);
const format = { type: "json_schema", schema: { type: "object", additionalProperties: false } };

const segments = DOCUMENTS.map(({ name, sections }) => {
  const segment = new Segment();
  for (const section of sections) segment.add({ ...section, name }, headed(section));
  return segment;
});

const client = new Anthropic({
  fetch: process.env.PEER === "tuned" ? leanFetch : undefined,
  baseURL: process.env.PROVIDER_URL,
  apiKey: API_KEY,
  maxRetries: 0,
});

function search(query, searchesBefore) {
  const { hits } = rank(segments, queryTermsOf(query), PASSAGES_PER_SEARCH);
  const passages = hits.map(({ item: { name, heading, text } }, index) => {
    const id = `p${searchesBefore * PASSAGES_PER_SEARCH + index + 1}`;
    return `<passage id="${id}">\n<title>${name} ${heading}</title>\n${text}\n</passage>`;
  });
  return passages.join("\n");
}

export const opening = (question) => ({
  role: "user",
  content: `<evidence>\n${search(question, 0)}\n</evidence>\n<question>${question}</question>`,
});

export async function reason(messages) {
  const request = {
    model: MODEL,
    max_tokens: 4_096,
    system: [{ type: "text", text: RESEARCH_PROMPT.text, cache_control: CACHED }],
    messages,
    tools,
    cache_control: CACHED,
    output_config: { effort: "medium" },
    stream: true,
  };
  // Cotejo streams these. Its way of joining the events costs less than the SDK's own helper.
  const { content } = await assemble(await client.messages.create(request), { add() {} });
  return { role: "assistant", content };
}

const lastCallIn = (messages) => messages.at(-1).content.find(({ type }) => type === "tool_use");

export const hasSubmitted = (messages) => lastCallIn(messages).name === "submit_findings";

export function act(messages) {
  const { id, name, input } = lastCallIn(messages);
  const content = name === "search" ? search(input.query, messages.length / 2) : "Noted.";
  return { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] };
}

/** The findings that the judge passes. */
export async function criticise(messages) {
  const { findings } = lastCallIn(messages).input;
  const cases = findings.map(({ claim, evidence: [{ quote }] }, index) => {
    const source = messages[0].content.split("\n").find((line) => line.includes(quote));
    return `<case number="${index + 1}">\n<claim>${claim}</claim>\n<source>${source}</source>\n</case>`;
  });
  const { content } = await client.messages.create({
    model: MODEL,
    max_tokens: 2_304,
    system: JUDGE_PROMPT.text,
    messages: [{ role: "user", content: cases.join("\n") }],
    output_config: { effort: "low", format },
  });
  const { verdicts } = JSON.parse(content.at(-1).text);
  return findings.filter((_, index) => verdicts[index].verdict === "supported");
}
