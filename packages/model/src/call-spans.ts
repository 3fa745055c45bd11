// What a model or tool call's span says, in OpenTelemetry's conventions for generative AI.
import type { LeaseRequest, Usage } from "#contracts";
import { annotate } from "#telemetry";

export const attributesOf = (call: LeaseRequest["call"]) =>
  call.kind === "tool"
    ? { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": call.tool }
    : {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": providerOf(call.purpose),
        "gen_ai.request.model": call.model,
      };

/** The conventions name a provider by the API that is spoken, whoever serves it. */
const providerOf = (purpose: string) =>
  purpose === "answer" ? "llama.cpp" : purpose === "decide" ? "typesafe" : "anthropic";

/** Claude counts cached tokens apart from the input, and the conventions count them within it. */
export const annotateUsage = ({ input, cacheRead, cacheWrite, output }: Usage) =>
  annotate({
    "gen_ai.usage.input_tokens": input + cacheRead + cacheWrite,
    "gen_ai.usage.cache_read.input_tokens": cacheRead,
    "gen_ai.usage.cache_creation.input_tokens": cacheWrite,
    "gen_ai.usage.output_tokens": output,
  });
