import { z } from "zod";
import { Failure } from "./failure.ts";
import { Interrupted } from "./lease-client.ts";

/** The words of Claude, of llama-server, and of servers that follow OpenAI's. */
const TOO_LONG =
  /prompt is too long|exceeds? (?:the )?(?:available |model's )?context (?:size|limit|window)|maximum context length/i;
const WINDOW = /> (\d+)|context size \((\d+)|context length is (\d+)/;
const LlamaError = z.object({ error: z.object({ n_ctx: z.int().positive() }) });

/** The attempt that a provider turned away for its length. It costs nothing. */
export class Overflowed extends Failure {
  readonly contextTokens: number | undefined;

  constructor(said: string, contextTokens: number | undefined) {
    const reason = `The prompt does not fit the model's context window: ${said}`;
    super({ kind: "provider", reason, retry: false, billed: false });
    this.contextTokens = contextTokens;
  }
}

/** A shorter prompt may succeed. A caller that has none lets this end the run. */
export class ContextOverflow extends Interrupted {
  /** The window, if the provider named it. */
  readonly contextTokens: number | undefined;

  constructor({ message, contextTokens }: Overflowed) {
    super("failed", message);
    this.contextTokens = contextTokens;
  }
}

export function overflowOf(status: number, said: string, body: unknown): Overflowed | undefined {
  if (status !== 413 && !(status === 400 && TOO_LONG.test(said))) return undefined;
  const named = WINDOW.exec(said)?.slice(1).find(Boolean);
  const window = LlamaError.safeParse(body).data?.error.n_ctx ?? Number(named);
  return new Overflowed(said, status === 400 && window > 0 ? window : undefined);
}
