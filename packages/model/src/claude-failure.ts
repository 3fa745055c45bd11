import { APIError } from "@anthropic-ai/sdk";
import { connectionFailure, Failure, statusFailure } from "./failure.ts";
import { overflowOf } from "./overflow.ts";

/** The server turns a request to stream away. It costs nothing, and a plain request may work. */
export class StreamRefused extends Failure {}

export function claudeFailure(error: unknown, streaming: boolean): Failure {
  if (!(error instanceof APIError) || error.status === undefined) return connectionFailure(error);
  const { status, headers, errorCode, apiMessage } = error as APIError<number, Headers>;
  const said = apiMessage ?? error.message;
  const final = (reason: string) =>
    new Failure({ kind: "provider", reason, retry: false, billed: false });

  // A spend limit arrives as a 429 or a 400, and no wait will lift it.
  if (
    errorCode?.endsWith("spend_limit_reached") ||
    said.startsWith("You have reached your specified")
  ) {
    return final(`The provider's own spend limit is reached: ${said}`);
  }
  const overflow = overflowOf(status, said, error.error);
  if (overflow) return overflow;
  if (streaming && [400, 422, 501].includes(status) && /\bstream/i.test(said)) {
    const reason = `The provider does not stream: ${said}`;
    return new StreamRefused({ kind: "provider", reason, retry: true, billed: false });
  }
  if (status === 401) return final("The provider rejected the API key. Check ANTHROPIC_API_KEY.");
  if (status === 400 && /anthropic-workspace-id/i.test(said))
    return final(`The key needs its workspace. Check ANTHROPIC_WORKSPACE_ID: ${said}`);
  return statusFailure(status, headers, said);
}
