// Strict fakes of the search providers, written from their documentation.
import { expect, onTestFinished } from "vitest";
import { startServer } from "./web-site.ts";

export const SEARCH_KEY = "search-key-0123456789";
/** What every fake says about each hit. It must reach no reply, log or collection. */
export const SNIPPET = "A snippet that belongs to the provider";

const within = (value, min, max) => Number.isInteger(+value) && +value >= min && +value <= max;
const onlyKnown = (fields, known) => Object.keys(fields).every((name) => known.includes(name));

export const tavilyError = (status, error) => ({ status, body: { detail: { error } } });
export const braveError = (status, code, headers) => ({
  status,
  headers,
  body: { type: "ErrorResponse", error: { status, code, detail: "Refused." } },
});

const APIS = {
  tavily({ method, url, headers, body }, hits) {
    const fields = JSON.parse(body);
    return {
      query: fields.query,
      rules: {
        route: method === "POST" && url.pathname === "/search",
        json: headers["content-type"] === "application/json",
        fields: onlyKnown(fields, ["query", "max_results", "search_depth"]),
        query: fields.query.trim() && fields.query.length <= 400,
        count: within(fields.max_results, 0, 20),
        oneCredit: fields.search_depth === "basic",
      },
      reply:
        headers.authorization === `Bearer ${SEARCH_KEY}`
          ? {
              body: {
                query: fields.query,
                results: hits.map((url) => ({ url, title: SNIPPET, content: SNIPPET, score: 0.5 })),
              },
            }
          : tavilyError(401, "Unauthorized: missing or invalid API key."),
    };
  },

  brave({ method, url, headers }, hits) {
    const fields = Object.fromEntries(url.searchParams);
    const results = hits.map((url) => ({ url, title: SNIPPET, description: SNIPPET }));
    return {
      query: fields.q,
      language: fields.search_lang,
      rules: {
        route: method === "GET" && url.pathname === "/res/v1/web/search",
        json: headers.accept === "application/json",
        fields: onlyKnown(fields, [
          "q",
          "count",
          "search_lang",
          "result_filter",
          "operators",
          "spellcheck",
        ]),
        query: fields.q.trim() && fields.q.length <= 400 && fields.q.split(/\s+/).length <= 50,
        count: within(fields.count, 1, 20),
        noOperators: fields.operators === "false",
      },
      reply:
        headers["x-subscription-token"] === SEARCH_KEY
          ? { body: { type: "search", ...(hits.length > 0 && { web: { results } }) } }
          : braveError(422, "SUBSCRIPTION_TOKEN_INVALID"),
    };
  },

  searxng({ method, url }, hits) {
    const fields = Object.fromEntries(url.searchParams);
    const results = hits.map((url) => ({ url, title: SNIPPET, content: SNIPPET }));
    return {
      query: fields.q,
      language: fields.language,
      rules: {
        route: method === "GET" && url.pathname === "/searx/search",
        json: fields.format === "json",
        fields: onlyKnown(fields, ["q", "format", "language", "categories"]),
        query: fields.q.trim(),
        noOperators: fields.q.split(/[\s\p{Cc}]+/u).every((word) => !/^[!:<]/.test(word)),
      },
      reply: { body: { results, answers: [], suggestions: [], unresponsive_engines: [] } },
    };
  },

  /** Its hits are titles. */
  wikipedia({ method, url, headers }, hits) {
    const fields = Object.fromEntries(url.searchParams);
    const search = hits.map((title, pageid) => ({ ns: 0, title, pageid, snippet: SNIPPET }));
    return {
      query: fields.srsearch,
      language: url.pathname.split("/")[1],
      rules: {
        route: method === "GET" && /^\/(en|es)\/w\/api\.php$/.test(url.pathname),
        action: fields.action === "query" && fields.list === "search",
        json: fields.format === "json" && fields.formatversion === "2",
        query: fields.srsearch.trim() && fields.srsearch.length <= 300,
        count: within(fields.srlimit, 1, 500),
        noOperators: !/[-!:"*?~\\]|\b(AND|OR|NOT)\b/.test(fields.srsearch),
        named: /^Cotejo\/\d/.test(headers["user-agent"]),
      },
      reply: { body: { batchcomplete: true, query: { search } } },
    };
  },
};

const BASE_PATHS = { tavily: "", brave: "/", searxng: "/searx", wikipedia: "/{language}" };

/**
 * Answers each search with `script`: a list of hits, a whole reply, or a function that gives one of
 * those. The test fails if the real provider would have rejected or misread a request.
 */
export async function startSearchApi(provider, script = []) {
  const searches = [];
  const broken = [];
  const server = await startServer(async (request, response) => {
    const scripted = typeof script === "function" ? await script(request, response) : script;
    const hits = Array.isArray(scripted) ? scripted : undefined;
    const { rules, reply, ...search } = APIS[provider](request, hits ?? []);
    searches.push(search);
    broken.push(...Object.keys(rules).filter((rule) => !rules[rule]));
    return hits ? reply : scripted;
  });
  onTestFinished(() => expect(broken).toEqual([]));
  const env = {
    COTEJO_WEB_SEARCH: provider,
    COTEJO_WEB_SEARCH_URL: server.url + BASE_PATHS[provider],
    TAVILY_API_KEY: SEARCH_KEY,
    BRAVE_API_KEY: SEARCH_KEY,
  };
  return Object.assign(server, { searches, env });
}
