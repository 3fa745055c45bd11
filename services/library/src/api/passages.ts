import {
  EmbedTexts,
  GetBoxes,
  GetExcerpts,
  GetOutline,
  GetOverview,
  IndexDocuments,
  ReadPassages,
  ReadSection,
  ScoreTexts,
  SearchDocuments,
  SearchPassages,
  type Excerpt,
} from "#contracts";
import { CotejoError, inOneMessage, invalid, type Stop } from "#runtime";
import { joinedStructure } from "#search";
import { Embeddings } from "../search/embeddings.ts";
import type { Library } from "./library.ts";
import { Models } from "../search/models.ts";
import { memberCalled, membersNamed, overviewOf } from "../search/overview.ts";
import { outlineOf, readSection } from "../search/sections.ts";
import { Retriever } from "../search/retriever.ts";
import { IndexCache } from "../search/index-cache.ts";
import { boxesOf } from "../snapshots/boxes.ts";
import { touching, type StoredPassage } from "../snapshots/snapshots.ts";

const CONTEXT_CHARS = 600;

/** How researchers and clients find passages, and how the critic reads the stored text. */
export async function servePassages(library: Library): Promise<Stop[]> {
  const { worker, store, settings, catalogue, snapshots, visibleTo } = library;
  const { bus, log } = worker;
  const indexCache = new IndexCache(catalogue, snapshots);
  const models = settings.loadingModels ?? new Models(settings.localModels);
  store.erasing(models.outputs);
  const embeddings = await Embeddings.open(store, models.embedding, log);
  const retriever = new Retriever(models, embeddings);
  return [
    async () => {
      models.stop();
      await embeddings.stop();
    },
    bus.serve(
      SearchPassages,
      async ({ scope, limit, tables, document, overview, ...search }, tenant) => {
        if (!search.lexical) models.prepareToSearch();
        const inScope = await indexCache.get(tenant, scope);
        const member = document === undefined ? undefined : memberCalled(inScope, document);
        const searchIndex = member ? inScope.only(member) : inScope;
        const { ranking, ...found } = await retriever.search(tenant, searchIndex, search);
        const best = ranking.slice(0, limit);
        const ofTables = tables > 0 ? searchIndex.ofTables(ranking, tables) : [];
        const hits = inOneMessage(searchIndex.hitsOf([...best, ...ofTables])).map((hit) =>
          member ? { ...hit, source: member.source } : hit,
        );
        return {
          ...found,
          passages: hits.slice(0, best.length),
          tables: hits.slice(best.length),
          overview: overview && overviewOf(inScope.members, overview),
        };
      },
    ),
    bus.serve(GetOverview, async ({ scope, name, ...request }, tenant) => {
      const inScope = await indexCache.get(tenant, scope);
      return overviewOf(name ? membersNamed(inScope, name) : inScope.members, request);
    }),
    bus.serve(GetOutline, async ({ scope, document }, tenant) =>
      outlineOf(memberCalled(await indexCache.get(tenant, scope), document)),
    ),
    bus.serve(ReadSection, async ({ scope, document, section }, tenant) =>
      readSection(memberCalled(await indexCache.get(tenant, scope), document), section),
    ),
    bus.serve(SearchDocuments, async ({ scope, limit, ...search }, tenant, access) => {
      const searchIndex = await indexCache.get(
        tenant,
        await visibleTo(tenant, access).confined(scope),
      );
      const { ranking, rarity: _, ...found } = await retriever.search(tenant, searchIndex, search);
      const hits = searchIndex.hitsOf(searchIndex.varied(ranking).slice(0, limit));
      return { ...found, hits: hits.map(({ structure: _structure, ...hit }) => hit) };
    }),
    bus.serve(IndexDocuments, async ({ scope }, tenant) =>
      retriever.index(tenant, await indexCache.get(tenant, scope)),
    ),
    bus.serve(ScoreTexts, (request, tenant) => retriever.score(tenant, request)),
    bus.serve(EmbedTexts, (request) => models.embed(request)),
    bus.serve(ReadPassages, async ({ scope, spans, before, after }, tenant) => {
      const searchIndex = await indexCache.get(tenant, scope);
      return { passages: spans.flatMap((span) => searchIndex.around(span, before, after)) };
    }),
    bus.serve(GetExcerpts, async ({ spans }, tenant) => {
      const excerpts = spans.map(async (span) => {
        const passages = await snapshots.get(tenant, span.snapshot);
        return passages ? excerptOf(passages, span) : null;
      });
      return { excerpts: await Promise.all(excerpts) };
    }),
    bus.serve(GetBoxes, async ({ snapshot, cell, ...span }, tenant, access) => {
      await visibleTo(tenant, access).checkSnapshot(snapshot);
      if (span.end < span.start) throw invalid("`end` comes before `start`.");
      const passages = await snapshots.get(tenant, snapshot);
      if (!passages) throw new CotejoError("not_found", `There is no snapshot ${snapshot}.`);
      return boxesOf(passages, span, cell);
    }),
  ];
}

function excerptOf(passages: StoredPassage[], span: { start: number; end: number }): Excerpt {
  const { first, last } = touching(passages, span) ?? { first: passages.length, last: 0 };
  const touched = passages.slice(first, last + 1);
  return {
    start: touched[0]?.start ?? span.start,
    text: touched.map(({ lead, text }, index) => (index > 0 ? lead + text : text)).join(""),
    heading: touched[0]?.heading ?? "",
    structure: joinedStructure(touched),
    before: passages[first - 1]?.text.slice(-CONTEXT_CHARS).toWellFormed() ?? "",
    after: passages[last + 1]?.text.slice(0, CONTEXT_CHARS).toWellFormed() ?? "",
  };
}
