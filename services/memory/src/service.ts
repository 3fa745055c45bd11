import type { Worker } from "#bus";
import {
  AddMemory,
  ConfirmMemories,
  CorrectMemory,
  EraseUser,
  ExportMemories,
  ForgetMemory,
  GetBriefing,
  GetMemory,
  ImportMemories,
  limitsOf,
  ListMemories,
  MemoriesErased,
  PurgeInMemory,
  ReviewMemory,
  SearchMemory,
  StoreLesson,
  type Access,
  type BodyOf,
  type CallContract,
  type ReplyOf,
} from "#contracts";
import { messageOf, type Stop } from "#runtime";
import type { Store } from "#store";
import { Embeddings } from "./index/embeddings.ts";
import { IndexCache } from "./index/index-cache.ts";
import { brief } from "./recall/briefing.ts";
import { sightOf, type Sight } from "./recall/limits.ts";
import { listMemories, showMemory } from "./recall/lookup.ts";
import { Recaller } from "./recall/recall.ts";
import { ItemStore } from "./store/item-store.ts";
import { addMemory, correctMemory, forgetMemory, reviewMemory } from "./write/editing.ts";
import { eraseUser, purgeQuotes } from "./write/erasing.ts";
import { importMemories } from "./write/importing.ts";
import { startIntake } from "./write/intake.ts";
import { learnLesson } from "./write/learning.ts";

export async function startMemory(worker: Worker, store: Store): Promise<Stop[]> {
  const { bus, log } = worker;
  const items = await ItemStore.open(store);
  const indexes = new IndexCache(store, items);
  const replica = { worker, items, indexes };
  const embeddings = new Embeddings(replica, store);
  const recaller = new Recaller(replica, embeddings, store);
  const intake = await startIntake(replica);

  const serve = <C extends CallContract>(
    contract: C,
    handler: (tenant: string, body: BodyOf<C>, access?: Access) => Promise<ReplyOf<C>>,
  ) =>
    bus.serve(contract, (body, tenant, access) =>
      intake.settled(tenant).then(() => handler(tenant, body, access)),
    );

  /** A caller with limits is its own user, whomever its request names. */
  const serveReader = <C extends CallContract>(
    contract: C,
    handler: (request: BodyOf<C> & { tenant: string; sight: Sight }) => Promise<ReplyOf<C>>,
  ) =>
    serve(contract, async (tenant, body, access) => {
      const sight = await sightOf(replica, tenant, access);
      const own = limitsOf(access) && { user: access?.user };
      return handler({ ...(body as BodyOf<C> & object), ...own, tenant, sight });
    });

  const stopListening = bus.listen(MemoriesErased, "all", (_, { tenant }) => {
    if (!indexes.has(tenant)) return;
    indexes
      .of(tenant)
      .catch((error: unknown) =>
        log.warn({ tenant, reason: messageOf(error) }, "an index is behind"),
      );
  });

  return [
    intake.stop,
    async () => {
      stopListening();
      embeddings.stop();
    },
    serveReader(SearchMemory, (search) => recaller.search(search.tenant, search, search.sight)),
    serveReader(ListMemories, (listing) => listMemories(replica, listing.tenant, listing, listing)),
    serveReader(GetMemory, (which) => showMemory(replica, which)),
    serveReader(AddMemory, ({ tenant, ...request }) => addMemory(replica, tenant, request)),
    serveReader(CorrectMemory, (which) => correctMemory(replica, which, which.content)),
    serveReader(ForgetMemory, (which) => forgetMemory(replica, which)),
    serve(ExportMemories, (tenant, listing) => listMemories(replica, tenant, listing, "operator")),
    serve(ImportMemories, (tenant, { memories }) => importMemories(replica, tenant, memories)),
    serve(ReviewMemory, (tenant, review) => reviewMemory(replica, tenant, review)),
    serve(EraseUser, (tenant, request) => eraseUser(replica, intake, tenant, request)),
    serve(PurgeInMemory, (tenant, { snapshots }) =>
      intake.drained().then(() => purgeQuotes(replica, tenant, snapshots)),
    ),
    serve(ConfirmMemories, async (tenant, { ids }) => {
      const stored = await items.getAll(tenant, ids);
      return { active: stored.filter(({ status }) => status === "active").length === ids.length };
    }),
    serve(GetBriefing, (tenant, request, access) => brief(replica, tenant, request, access)),
    serve(StoreLesson, (tenant, lesson) => learnLesson(replica, tenant, lesson).then(() => ({}))),
  ];
}
