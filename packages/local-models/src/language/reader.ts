// A GGUF language model, loaded by llama.cpp, which goes on from prompts.
import { availableParallelism } from "node:os";
import type { ChatHistoryItem, LlamaContextSequence, Token } from "node-llama-cpp";
import type { Completion, LocalPrompt } from "#contracts";
import { invalid } from "#runtime";

/** Each keeps the start of one kind of prompt, which is then not read again. */
const SEQUENCES = 3;
const CONTEXT_TOKENS = 1_536;
/** A cancellation is noticed after this many tokens. */
const CHUNK_TOKENS = 128;

export async function openReader(modelPath: string, threads: number | undefined) {
  const { getLlama, LlamaLogLevel, resolveChatWrapper } = await import("node-llama-cpp");
  const llama = await getLlama({ build: "never", logLevel: LlamaLogLevel.disabled, maxThreads: 0 });
  // On a CPU the weights are repacked, so a mapped file would be in memory twice.
  const model = await llama.loadModel({ modelPath, useMmap: llama.gpu !== false });
  const context = await model.createContext({
    sequences: SEQUENCES,
    contextSize: CONTEXT_TOKENS,
    batchSize: CHUNK_TOKENS,
    threads: threads ?? Math.min(llama.cpuMathCores, availableParallelism()),
  });
  const chat = resolveChatWrapper(model);
  const free = Array.from({ length: SEQUENCES }, () => context.getSequence());
  const bySystem = new Map<string, LlamaContextSequence>();

  /** The one that last had these instructions, or else the one longest unused. */
  function sequenceFor(system: string): LlamaContextSequence {
    const [oldest = ""] = bySystem.keys();
    const key = bySystem.has(system) || free.length > 0 ? system : oldest;
    const sequence = (bySystem.get(key) ?? free.pop()) as LlamaContextSequence;
    bySystem.delete(key);
    bySystem.set(system, sequence);
    return sequence;
  }

  /** The wrapper keeps a document's text from being read as the template's own marks. */
  function tokensOf({ system, turns }: LocalPrompt): Token[] {
    const chatHistory = turns.flatMap(([text, reply]): ChatHistoryItem[] => [
      { type: "user", text },
      { type: "model", response: [reply] },
    ]);
    chatHistory.unshift({ type: "system", text: system });
    return chat.generateContextState({ chatHistory }).contextText.tokenize(model.tokenizer);
  }

  /** The likeliest next token, and if wanted the probability of each, likeliest first. */
  async function nextAfter(sequence: LlamaContextSequence, tokens: Token[], probabilities = false) {
    const outputs = await sequence.controlledEvaluate([
      ...tokens.slice(0, -1),
      [tokens.at(-1) as Token, { generateNext: { token: true, probabilities } }],
    ]);
    return outputs.at(-1)?.next ?? {};
  }

  return async function complete(prompt: LocalPrompt, signal: AbortSignal): Promise<Completion> {
    const tokens = tokensOf(prompt);
    if (tokens.length + prompt.maxTokens >= context.contextSize)
      throw invalid(`The question and its passages are over ${context.contextSize} tokens.`);
    const sequence = sequenceFor(prompt.system);
    await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
    const cacheRead = sequence.nextTokenIndex;
    const unread = tokens.slice(cacheRead);
    while (unread.length > CHUNK_TOKENS) {
      await sequence.evaluateWithoutGeneratingNewTokens(unread.splice(0, CHUNK_TOKENS));
      signal.throwIfAborted();
    }
    const options = prompt.options.map(
      (option) => model.tokenize(option, false, "trimLeadingSpace")[0] as Token,
    );
    const { probabilities: first } = await nextAfter(sequence, unread, true);
    if (!first || !Number.isFinite(first.values().next().value))
      throw invalid("It gives no probabilities, so its file is damaged.");

    const written: Token[] = [];
    const text = () => model.detokenize(written, false, tokens);
    let next = [...first.keys()].find((token) => !options.includes(token));
    while (next !== undefined && written.length < prompt.maxTokens && !model.isEogToken(next)) {
      signal.throwIfAborted();
      written.push(next);
      if (text().includes("\n")) break;
      next = (await nextAfter(sequence, [next])).token ?? undefined;
    }
    return {
      probabilities: options.map((token) => first.get(token) ?? 0),
      text: text().replace(/\n.*/s, ""),
      usage: { input: tokens.length - cacheRead, cacheRead, cacheWrite: 0, output: written.length },
    };
  };
}
