import type * as contracts from "#contracts";
import type { Memory } from "#contracts";
import { api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Await, Badge, Empty, Field, PageHead, Time } from "../parts/basics.tsx";
import { Decision, submitted } from "../parts/forms.tsx";
import { go, linkTo } from "../router.ts";
import { placeOf } from "../run/evidence-pane.tsx";
import { useRole } from "../session.ts";
import { t } from "../words/index.ts";

// A value from the contracts would bring all of zod into the page. The type keeps this one true.
const NO_RUN: typeof contracts.NO_RUN = "_none";
const TRUST_TONES = { checked: "good", stated: "plain", unverified: "warn" } as const;

type Page = { memories: Memory[]; next?: string | undefined };

/** What is in quarantine comes first, for whoever may change it. No search would find it. */
async function pageOf(
  query: string,
  cursor: string | undefined,
  withShared: boolean,
): Promise<Page> {
  const [page, held]: [Page, Page | undefined] = await Promise.all([
    query ? api.searchMemory(query) : api.memories({ cursor }),
    cursor ? undefined : api.memories({ status: "quarantined" }),
  ]);
  const own = held?.memories.filter(({ scope }) => withShared || scope === "user") ?? [];
  return { ...page, memories: [...own, ...page.memories] };
}

export function MemoryPage({ query, cursor }: { query: string; cursor: string | undefined }) {
  const mayAdd = useRole("asker");
  const mayShare = useRole("reviewer");
  const loaded = useLoad(() => pageOf(query, cursor, mayShare), [query, cursor]);
  return (
    <>
      <PageHead title={t.nav.memory} lead={t.memory.lead}>
        {mayAdd && (
          <Decision
            label={t.memory.add}
            title={t.memory.add}
            confirm={t.save}
            onConfirm={(fields) =>
              api.addMemory(fields("content"), fields("shared") !== "").then(loaded.refresh)
            }
          >
            <Content />
            {mayShare && (
              <label class="check">
                <input type="checkbox" name="shared" />
                {t.memory.share}
              </label>
            )}
          </Decision>
        )}
      </PageHead>
      <div class="stack">
        <form
          class="row"
          role="search"
          onSubmit={submitted((fields) => go("memory", { q: fields("q") }))}
        >
          <input
            key={query}
            class="grow"
            type="search"
            name="q"
            defaultValue={query}
            placeholder={t.memory.search}
            aria-label={t.memory.search}
          />
          <button>{t.search}</button>
        </form>
        <Await of={loaded}>
          {({ memories, next }) => (
            <>
              {memories.length === 0 && !next && (
                <Empty title={query ? t.noMatch : t.memory.none}>
                  {query ? t.tryOtherWords : t.memory.noneNote}
                </Empty>
              )}
              <ul class="list" aria-label={t.nav.memory}>
                {memories.map((memory) => (
                  <Item key={memory.id} memory={memory} onChanged={loaded.refresh} />
                ))}
              </ul>
              {next && (
                <nav class="row end">
                  <a class="button" href={linkTo("memory", { cursor: next })}>
                    {t.runs.older}
                  </a>
                </nav>
              )}
            </>
          )}
        </Await>
      </div>
    </>
  );
}

const Content = ({ text = "" }) => (
  <Field label={t.memory.content}>
    <textarea name="content" rows={4} required defaultValue={text} />
  </Field>
);

function Item({ memory, onChanged }: { memory: Memory; onChanged: () => Promise<void> }) {
  const { id, content, type, trust, scope, evidence, runId, conflicts, createdAt } = memory;
  const mayChange = useRole(scope === "user" ? "asker" : "reviewer");
  const places = [...new Set(evidence.map(placeOf))].join("; ");
  return (
    <li>
      <div class="grow stack tight">
        <p>{content}</p>
        {memory.status === "quarantined" && (
          <p class="caution small">
            {t.memory.held} {t.reason(memory.reason ?? "")}
          </p>
        )}
        <p class="meta">
          <Badge tone={TRUST_TONES[trust]}>{t.memory.trust[trust]}</Badge>
          {conflicts?.length ? <Badge tone="warn">{t.memory.contested}</Badge> : null}
          <span>{t.memory.type[type]}</span>
          {scope === "user" && <span>{t.memory.private}</span>}
          <Time at={createdAt} />
          {runId !== NO_RUN ? (
            <a href={linkTo(`runs/${runId}`)}>{places || t.heading.run}</a>
          ) : (
            places
          )}
        </p>
      </div>
      {mayChange && (
        <div class="row">
          <Decision
            look="quiet"
            label={t.memory.correct}
            title={t.memory.correctTitle}
            confirm={t.save}
            onConfirm={(fields) => api.correctMemory(id, fields("content")).then(onChanged)}
          >
            <Content text={content} />
          </Decision>
          <Decision
            danger
            look="quiet"
            label={t.memory.forget}
            title={t.memory.forgetTitle}
            confirm={t.memory.forget}
            onConfirm={() => api.forgetMemory(id).then(onChanged)}
          >
            <blockquote>{content}</blockquote>
            <p>{t.memory.forgetNote}</p>
          </Decision>
        </div>
      )}
    </li>
  );
}
