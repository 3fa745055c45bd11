// The entry of `import … from "cotejo"`. What it promises is in api.ts.
import { setMaxListeners } from "node:events";
import { pino } from "pino";
import { z } from "zod";
import { Bus } from "#bus";
import { CancelRun, CheckRequest, Name, ResearchRequest, Submit } from "#contracts";
import { CotejoError, invalid, newId, parseInput } from "#runtime";
import type { ConnectOptions, Cotejo, NewDocument } from "./api.ts";
import { Client } from "./client.ts";

export { CotejoError };

const Url = z
  .string()
  .refine(
    (urls) =>
      urls.split(",").every((url) => /^\s*(nats|tls):\/\/./.test(url) && URL.canParse(url.trim())),
    "must be a URL such as nats://localhost:4222",
  );
const Position = z.int().nonnegative().optional();
const Document = z.object({
  name: z.string(),
  content: z.union([z.string(), z.instanceof(Uint8Array)], "must be text or bytes"),
});

const parseId = (id: string) => parseInput(Name, id, "run id");

async function* filesOf(documents: Iterable<NewDocument> | AsyncIterable<NewDocument>) {
  for await (const document of documents) {
    const { name, content } = parseInput(Document, document, "document");
    yield { name, origin: name, bytes: Buffer.from(content) };
  }
}

export async function connect(options: ConnectOptions): Promise<Cotejo> {
  const { url, tenant: named = "default", ...access } = options;
  const tenant = parseInput(Name, named, "tenant name");
  const bus = await Bus.connect(parseInput(Url, url, "url"), pino({ enabled: false }), {
    ...access,
    asClient: true,
  });
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const client = new Client(bus, tenant, closing.signal);

  /** A client that stops at the caller's signal too. `AbortSignal.any` would leak in Node 20. */
  function clientUntil(signal: AbortSignal | undefined) {
    const either = new AbortController();
    const stop = () => either.abort(signal?.aborted ? signal.reason : closing.signal.reason);
    if (signal?.aborted || closing.signal.aborted) stop();
    for (const source of [signal, closing.signal]) source?.addEventListener("abort", stop);
    return {
      client: new Client(bus, tenant, either.signal),
      release() {
        for (const source of [signal, closing.signal]) source?.removeEventListener("abort", stop);
      },
    };
  }

  async function waitFor<T>(signal: AbortSignal | undefined, work: (client: Client) => Promise<T>) {
    const waiting = clientUntil(signal);
    try {
      return await work(waiting.client);
    } finally {
      waiting.release();
    }
  }

  return {
    async submit(request) {
      const parsed = parseInput(ResearchRequest, request, "request");
      return (await client.call(Submit, { ...parsed, id: parsed.id ?? newId() })).id;
    },
    async *events(id, { after, signal } = {}) {
      const waiting = clientUntil(signal);
      try {
        yield* waiting.client.events(parseId(id), parseInput(Position, after, "position"));
      } finally {
        waiting.release();
      }
    },
    result: (id, { signal } = {}) => waitFor(signal, (own) => own.result(parseId(id))),
    check: (request, { signal } = {}) =>
      waitFor(signal, async (own) => {
        const result = await own.check(parseInput(CheckRequest, request, "request"));
        return { ...result, claims: result.claims ?? [] };
      }),
    cancel: async (id) => client.call(CancelRun, { id: parseId(id) }),
    async addDocuments(documents, { collection } = {}) {
      const { sets, reports } = await client.addDocuments(filesOf(documents), { collection });
      return { documentSets: sets, files: reports };
    },
    async close() {
      closing.abort(invalid("The connection to Cotejo was closed."));
      await bus.close();
    },
  };
}
