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
  ListMemories,
  MemoriesErased,
  ReviewMemory,
  SearchMemory,
  StoreLesson,
  type BodyOf,
  type CallContract,
  type ReplyOf,
} from "#contracts";
import { messageOf, type Stop } from "#runtime";
import type { Store } from "#store";
import { Embeddings } from "./index/embeddings.ts";
import { IndexCache } from "./index/index-cache.ts";
import { brief } from "./recall/briefing.ts";
import { listMemories, showMemory } from "./recall/lookup.ts";
import { Recaller } from "./recall/recall.ts";
import { ItemStore } from "./store/item-store.ts";
import { addMemory, correctMemory, forgetMemory, reviewMemory } from "./write/editing.ts";
import { eraseUser } from "./write/erasing.ts";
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
    handler: (tenant: string, body: BodyOf<C>) => Promise<ReplyOf<C>>,
  ) =>
    bus.serve(contract, (body, tenant) => intake.settled(tenant).then(() => handler(tenant, body)));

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
    serve(SearchMemory, (tenant, search) => recaller.search(tenant, search)),
    serve(ListMemories, (tenant, { user, ...listing }) =>
      listMemories(replica, tenant, listing, { user }),
    ),
    serve(GetMemory, (tenant, which) => showMemory(replica, { ...which, tenant })),
    serve(AddMemory, (tenant, request) => addMemory(replica, tenant, request)),
    serve(CorrectMemory, (tenant, { content, ...which }) =>
      correctMemory(replica, { ...which, tenant }, content),
    ),
    serve(ForgetMemory, (tenant, which) => forgetMemory(replica, { ...which, tenant })),
    serve(ExportMemories, (tenant, listing) => listMemories(replica, tenant, listing, "operator")),
    serve(ImportMemories, (tenant, { memories }) => importMemories(replica, tenant, memories)),
    serve(ReviewMemory, (tenant, review) => reviewMemory(replica, tenant, review)),
    serve(EraseUser, (tenant, request) => eraseUser(replica, intake, tenant, request)),
    serve(ConfirmMemories, async (tenant, { ids }) => {
      const stored = await items.getAll(tenant, ids);
      return { active: stored.filter(({ status }) => status === "active").length === ids.length };
    }),
    serve(GetBriefing, (tenant, request) => brief(replica, tenant, request)),
    serve(StoreLesson, (tenant, lesson) => learnLesson(replica, tenant, lesson).then(() => ({}))),
  ];
}
