// The entry of `import … from "cotejo"`. What it promises is in api.ts.
import { setMaxListeners } from "node:events";
import { pino } from "pino";
import { z } from "zod";
import { Bus, NatsUrl } from "#bus";
import {
  Access,
  AddWatch,
  BatchRequest,
  CancelRun,
  CheckRequest,
  DecideAnswer,
  EraseUser,
  ListAnswers,
  Name,
  PurgeDocument,
  RemoveWatch,
  ReportRequest,
  Rerun,
  ResearchRequest,
  Submit,
  SubmitReport,
  TextsRequest,
  WithdrawAnswer,
} from "#contracts";
import { CotejoError, invalid, newId, parseInput, whenAborted } from "#runtime";
import type { ConnectOptions, Cotejo, NewDocument } from "./api.ts";
import { Client } from "./client.ts";

export { CotejoError };

const Position = z.int().nonnegative().optional();
const Document = z.object({
  name: z.string(),
  origin: z.string().optional(),
  replaces: z.string().optional(),
  content: z.union([z.string(), z.instanceof(Uint8Array)], "must be text or bytes"),
});

const parseId = (id: string) => parseInput(Name, id, "run id");

/** As it was given and not as it was parsed, so that its result can name any unknown fields. */
function valid<Schema extends z.ZodType>(schema: Schema, request: z.input<Schema>) {
  parseInput(schema, request, "request");
  return request;
}

async function* filesOf(documents: Iterable<NewDocument> | AsyncIterable<NewDocument>) {
  for await (const document of documents) {
    const { name, origin, replaces, content } = parseInput(Document, document, "document");
    yield { name, origin: origin || name, replaces, bytes: Buffer.from(content) };
  }
}

/** Stops waiting at once. A request in flight when its connection closes would never settle. */
function until<T>(signal: AbortSignal, pending: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop);
    if (signal.aborted) stop();
    void pending.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

export async function connect(options: ConnectOptions): Promise<Cotejo> {
  const { url, tenant: named = "default", access: given, ...credentials } = options;
  const access = parseInput(Access.optional(), given, "access");
  const tenant = parseInput(Name, named, "tenant name");
  const bus = await Bus.connect(parseInput(NatsUrl, url, "url"), pino({ enabled: false }), {
    ...credentials,
    asClient: true,
  });
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  /** A client for one use, which also stops at the caller's signal. */
  function borrow(given: AbortSignal | undefined) {
    // In Node 20, `AbortSignal.any` would leave a trace of each use on the connection's signal.
    const sources = given ? [given, closing.signal] : [closing.signal];
    const either = new AbortController();
    setMaxListeners(0, either.signal);
    const stop = () => either.abort(sources.find((source) => source.aborted)?.reason);
    const links = sources.map((source) => whenAborted(source, stop));
    return {
      client: new Client(bus, tenant, either.signal, undefined, access),
      signal: either.signal,
      release: () => links.forEach((unlink) => unlink()),
    };
  }

  async function withClient<T>(work: (client: Client) => Promise<T>, given?: AbortSignal) {
    const use = borrow(given);
    try {
      use.signal.throwIfAborted();
      return await until(use.signal, work(use.client));
    } finally {
      use.release();
    }
  }

  async function* readWithClient<T>(
    open: (client: Client) => AsyncGenerator<T, void>,
    given?: AbortSignal,
  ) {
    const use = borrow(given);
    let items: AsyncGenerator<T, void> | undefined;
    try {
      for (items = open(use.client); ;) {
        use.signal.throwIfAborted();
        const next = await until(use.signal, items.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      use.release();
      void items?.return();
    }
  }

  return {
    submit: (request) =>
      withClient(async (client) => {
        const asked = valid(ResearchRequest, request);
        return (await client.call(Submit, { ...asked, id: asked.id ?? newId() })).id;
      }),
    submitBatch: (request) =>
      withClient(async (client) => {
        const asked = valid(BatchRequest, request);
        return (await client.submitBatch({ ...asked, id: asked.id ?? newId() })).id;
      }),
    submitReport: (request) =>
      withClient(async (client) => {
        const asked = valid(ReportRequest, request);
        return (await client.call(SubmitReport, { ...asked, id: asked.id ?? newId() })).id;
      }),
    rows: (id, { signal } = {}) => readWithClient((client) => client.rows(parseId(id)), signal),
    rerun: (request) => withClient((client) => client.rerun(valid(Rerun.body, request))),
    diff: (earlier, later) =>
      readWithClient((client) => client.diff(parseId(earlier), parseId(later))),
    async watch(request) {
      await withClient((client) =>
        client.call(AddWatch, parseInput(AddWatch.body, request, "watch")),
      );
    },
    async unwatch(id) {
      await withClient((client) => client.call(RemoveWatch, { id: parseId(id) }));
    },
    decide: (decision) =>
      withClient((client) =>
        client.call(DecideAnswer, parseInput(DecideAnswer.body, decision, "decision")),
      ),
    approvedAnswers: () =>
      readWithClient(async function* (client) {
        for (let skip = 0, more = true; more;) {
          const { answers } = await client.call(ListAnswers, { skip });
          yield* answers;
          [skip, more] = [skip + answers.length, answers.length > 0];
        }
      }),
    async withdrawAnswer(id) {
      await withClient((client) => client.call(WithdrawAnswer, { id: parseId(id) }));
    },
    events: (id, { after, signal } = {}) =>
      readWithClient(
        (client) => client.events(parseId(id), parseInput(Position, after, "position")),
        signal,
      ),
    feed: ({ signal, ...options } = {}) => readWithClient((client) => client.feed(options), signal),
    result: (id, { signal } = {}) => withClient((client) => client.result(parseId(id)), signal),
    check: (request, { signal } = {}) =>
      withClient(async (client) => {
        const result = await client.check(valid(CheckRequest, request));
        return { ...result, claims: result.claims ?? [] };
      }, signal),
    checkTexts: (request, { signal } = {}) =>
      withClient((client) => client.checkTexts(valid(TextsRequest, request)), signal),
    cancel: (id) => withClient((client) => client.call(CancelRun, { id: parseId(id) })),
    addDocuments: (documents, { collection } = {}) =>
      withClient(async (client) => {
        const { sets, reports } = await client.addDocuments(filesOf(documents), { collection });
        return { documentSets: sets, files: reports };
      }),
    eraseUser: (user, { withRuns } = {}) =>
      withClient((client) =>
        client.eraseUser(parseInput(EraseUser.body, { user, withRuns }, "request")),
      ),
    purgeDocument: (source) =>
      withClient((client) =>
        client.purgeDocument(parseInput(PurgeDocument.body, { source }, "request")),
      ),
    async close() {
      closing.abort(invalid("The connection to Cotejo was closed."));
      await bus.close();
    },
  };
}
