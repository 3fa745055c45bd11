import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { api } from "./api.ts";
import { disconnected, useLoad } from "./hooks.ts";
import { AskPage } from "./pages/ask.tsx";
import { CheckPage } from "./pages/check.tsx";
import { ChecklistPage } from "./pages/checklist.tsx";
import { DocumentsPage } from "./pages/documents.tsx";
import { MemoryPage } from "./pages/memory.tsx";
import { OperationsPage } from "./pages/operations.tsx";
import { ReportPage } from "./pages/report.tsx";
import { ReviewPage } from "./pages/review.tsx";
import { RunPage } from "./pages/run.tsx";
import { RunsPage } from "./pages/runs.tsx";
import { SignInPage } from "./pages/sign-in.tsx";
import { Await, Empty, Icon, Notice } from "./parts/basics.tsx";
import { OpenDecision } from "./parts/forms.tsx";
import { linkTo, route, type Route } from "./router.ts";
import { forgetSources } from "./run/source-text.tsx";
import { MeContext, NOBODY, session, signOut, useRole, type Me, type Role } from "./session.ts";
import { useStore } from "./store.ts";
import { dark, switchTheme } from "./theme.ts";
import { forgetUploads } from "./uploads.ts";
import { language, switchLanguage, t } from "./words/index.ts";

const NAVIGATION = [
  { page: "", name: "ask", role: "reader" },
  { page: "report", name: "report", role: "asker" },
  { page: "check", name: "check", role: "asker" },
  { page: "runs", name: "runs", role: "reader" },
  { page: "documents", name: "documents", role: "reader" },
  { page: "review", name: "review", role: "reviewer" },
  { page: "memory", name: "memory", role: "reader" },
  { page: "operations", name: "operations", role: "operator" },
] as const satisfies { page: string; name: string; role: Role }[];

function Page({ page, id, query }: Route) {
  const role = NAVIGATION.find((link) => link.page === page)?.role ?? "reader";
  if (!useRole(role))
    return <Empty title={t.errors.needsRole(t.roles[role])}>{t.errors.askForRole}</Empty>;
  const param = (name: string) => query.get(name) ?? undefined;
  if (page === "runs" && id) return <RunPage id={id} show={query.get("show")} />;
  if (page === "checklists" && id) return <ChecklistPage batch={id} query={query} />;
  switch (page) {
    case "":
      return <AskPage />;
    case "report":
      return <ReportPage from={param("from")} />;
    case "check":
      return <CheckPage show={query.get("show")} />;
    case "runs":
      return <RunsPage after={param("after")} />;
    case "documents":
      return <DocumentsPage />;
    case "review":
      return <ReviewPage />;
    case "memory":
      return <MemoryPage query={param("q") ?? ""} cursor={param("cursor")} />;
    case "operations":
      return <OperationsPage />;
    default:
      return (
        <Empty title={t.errors.noPage}>
          <a href={linkTo("")}>{t.runs.askFirst}</a>
        </Empty>
      );
  }
}

function NavLink({ page, name, role, current }: (typeof NAVIGATION)[number] & { current: string }) {
  return useRole(role) ? (
    <a href={linkTo(page)} aria-current={page === current ? "page" : undefined}>
      {t.nav[name]}
    </a>
  ) : null;
}

function Bar({ me, page }: { me: Me | undefined; page: string }) {
  const isDark = useStore(dark);
  const other = language.value === "en" ? "es" : "en";
  return (
    <header class="bar">
      <a class="brand" href={linkTo("")}>
        <img src="icon.svg" alt="" width={26} height={26} />
        Cotejo
      </a>
      {me && (
        <nav aria-label={t.nav.title}>
          {NAVIGATION.map((link) => (
            <NavLink key={link.page} {...link} current={page === "checklists" ? "runs" : page} />
          ))}
        </nav>
      )}
      <div class="tools">
        {me && (
          <span class="soft small clip" title={t.roles[me.role]}>
            {[me.user, me.tenant].filter(Boolean).join(" · ")}
          </span>
        )}
        <button class="quiet" lang={other} onClick={() => switchLanguage(other)}>
          {other === "es" ? "Español" : "English"}
        </button>
        <button
          class="icon"
          aria-label={isDark ? t.light : t.dark}
          title={isDark ? t.light : t.dark}
          onClick={switchTheme}
        >
          <Icon name={isDark ? "sun" : "moon"} />
        </button>
        {me && (
          <button
            class="icon"
            aria-label={t.signIn.out}
            title={t.signIn.out}
            onClick={() => signOut()}
          >
            <Icon name="exit" />
          </button>
        )}
      </div>
    </header>
  );
}

export function App() {
  useStore(language);
  const { token, refused, badLink } = useStore(session);
  const current = useStore(route);
  const offline = useStore(disconnected);
  const loaded = useLoad(async () => (token ? api.me() : undefined), [token]);
  const me = loaded.value;
  useEffect(() => {
    // What one token could see is not for the next.
    forgetSources();
    forgetUploads();
  }, [me?.id]);

  const main = useRef<HTMLElement>(null);
  const place = `${me?.id}/${current.page}/${current.id}`;
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place, current.query.get("after"), current.query.get("cursor")]);

  return (
    <MeContext.Provider value={me ?? NOBODY}>
      <button class="skip" onClick={() => main.current?.focus()}>
        {t.skip}
      </button>
      <Bar me={me} page={current.page} />
      <main
        ref={main}
        tabIndex={-1}
        class={["runs", "checklists"].includes(current.page) && current.id ? "broad" : ""}
      >
        {badLink && <Notice tone="bad">{t.signIn.badLink}</Notice>}
        {offline && <Notice tone="warn">{t.errors.reconnecting}</Notice>}
        {token ? (
          <Await of={loaded}>{() => <Page key={place} {...current} />}</Await>
        ) : (
          <SignInPage refused={refused} />
        )}
        <OpenDecision key={place} />
      </main>
    </MeContext.Provider>
  );
}
