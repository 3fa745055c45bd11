import { z } from "zod";
import { retryAfter, WebError } from "../failures.ts";
import { bodyOf, firstWords, type Provider, type ProviderReply } from "../provider.ts";

const Results = z.object({
  type: z.literal("search"),
  // Absent when nothing was found.
  web: z.object({ results: z.array(z.object({ url: z.string() })) }).nullish(),
});
const Refusal = z.object({ error: z.object({ code: z.string() }) });

/** The shortest window is a second and the longest a month, which no run can wait out. */
const MAX_WINDOW_SECONDS = 3_600;

export const brave: Provider = {
  title: "Brave",
  callsAtOnce: Infinity,
  phrase: ({ query }) => firstWords(query, 400, 50),
  request: ({ query, language, limit }, apiKey) => ({
    path: "res/v1/web/search",
    headers: { "x-subscription-token": apiKey },
    parameters: {
      q: query,
      count: String(limit),
      search_lang: language,
      result_filter: "web",
      operators: "false",
      // Brave would search for its correction alone, and names and codes look like misspellings.
      spellcheck: "false",
    },
  }),
  read(reply) {
    const { status } = reply;
    const code = bodyOf(reply, Refusal)?.error.code;
    if (
      status === 401 ||
      code === "SUBSCRIPTION_TOKEN_INVALID" ||
      code === "SUBSCRIPTION_NOT_FOUND"
    ) {
      throw new WebError("Brave rejected the API key. Check BRAVE_API_KEY.");
    }
    const waitSeconds = status === 429 ? secondsUntilReset(reply) : 0;
    if (status === 402 || code === "QUOTA_LIMITED" || waitSeconds > MAX_WINDOW_SECONDS) {
      throw new WebError("The Brave plan has used up its quota.");
    }
    if (waitSeconds > 0) {
      throw new WebError("Brave is limiting the rate of searches.", retryAfter(`${waitSeconds}`));
    }
    // Brave bills only successful requests, and these errors are its own, not a gateway's.
    if (status >= 500 && code) {
      const advice = { ...retryAfter(reply.header("retry-after")), outage: true };
      throw new WebError(`Brave is failing (HTTP ${status}).`, advice);
    }
    const found = bodyOf(reply, Results);
    return found && (found.web?.results.map(({ url }) => url) ?? []);
  },
};

/** Each header lists one number for each window. A window whose limit is 0 has no limit. */
function secondsUntilReset({ header }: ProviderReply): number {
  const [limits, remaining, resets] = ["limit", "remaining", "reset"].map((name) =>
    header(`x-ratelimit-${name}`)?.split(",").map(Number),
  );
  const spent = resets?.filter((_, window) => remaining?.[window] === 0 && limits?.[window] !== 0);
  return Math.max(0, ...(spent ?? []));
}
