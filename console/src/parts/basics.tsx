import type { ComponentChildren } from "preact";
import type { RunSummary, Verdict } from "#contracts";
import { useTitle, type Loaded } from "../hooks.ts";
import { messageOf } from "../http.ts";
import { dollars, moment, number, t } from "../words/index.ts";

export type Tone = "good" | "warn" | "bad" | "busy" | "plain";

export interface Parent {
  readonly children?: ComponentChildren;
}

const ICONS = {
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  close: "M6 6l12 12M18 6L6 18",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  download: "M12 4v12M7 11l5 5 5-5M4 17v3h16v-3",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  list: "M10 6h10M10 12h10M10 18h10M4 6l1 1 2-2M4 12l1 1 2-2M4 18l1 1 2-2",
  sun: "M12 8a4 4 0 100 8 4 4 0 000-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5",
  moon: "M20 14.5A8 8 0 119.5 4 6.5 6.5 0 0020 14.5",
  exit: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
};

export const Icon = ({ name }: { name: keyof typeof ICONS }) => (
  <svg class="glyph" viewBox="0 0 24 24" aria-hidden="true">
    <path d={ICONS[name]} />
  </svg>
);

export const Badge = ({ tone, children }: Parent & { tone: Tone }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

const STATUS_TONES: Record<RunSummary["status"], Tone> = {
  queued: "plain",
  running: "busy",
  paused: "warn",
  complete: "good",
  partial: "warn",
  insufficient_evidence: "plain",
  budget_exhausted: "warn",
  cancelled: "plain",
  failed: "bad",
};

export const Status = ({
  status,
  kind,
}: Pick<RunSummary, "status"> & { kind?: RunSummary["kind"] }) =>
  kind === "check" && status === "complete" ? (
    <Badge tone="plain">{t.checked}</Badge>
  ) : (
    <Badge tone={STATUS_TONES[status]}>{t.status[status]}</Badge>
  );

const VERDICT_TONES: Partial<Record<Verdict, Tone>> = {
  supported: "good",
  partial: "warn",
  not_checked: "plain",
};

export const toneOf = (verdict: Verdict) => VERDICT_TONES[verdict] ?? "bad";

export const VerdictBadge = ({ verdict }: { verdict: Verdict }) => (
  <Badge tone={toneOf(verdict)}>{t.verdict[verdict]}</Badge>
);

export const Notice = ({ tone, children }: Parent & { tone: Tone }) => (
  <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    {children}
  </div>
);

export const Failure = ({ error, retry }: { error: unknown; retry?: () => void }) =>
  error ? (
    <Notice tone="bad">
      <span>{messageOf(error)}</span>
      {retry && (
        <button type="button" onClick={retry}>
          {t.retry}
        </button>
      )}
    </Notice>
  ) : null;

/** A server's message in the reader's language. It puts commands between backticks. */
export const Message = ({ text = "" }: { text: string | undefined }) => (
  <>
    {t
      .reason(text)
      .split(/`([^`]+)`/)
      .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
  </>
);

export const Loading = () => (
  <p class="loading" role="status">
    {t.loading}
  </p>
);

export const Empty = ({ title, children }: Parent & { title: string }) => (
  <div class="empty">
    <strong>{title}</strong>
    <p>{children}</p>
  </div>
);

/** What was loaded, or why it could not be. */
export function Await<T>(props: { of: Loaded<T>; children: (value: T) => ComponentChildren }) {
  const { value, error, reload } = props.of;
  return (
    <>
      <Failure error={error} retry={reload} />
      {value === undefined ? !error && <Loading /> : props.children(value)}
    </>
  );
}

export function PageHead({ title, lead, children }: Parent & { title: string; lead?: string }) {
  useTitle(title);
  return (
    <header class="page-head">
      <div>
        <h1>{title}</h1>
        {lead && <p class="soft">{lead}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}

export const Section = ({ title, children }: Parent & { title: string }) => (
  <section class="stack" aria-label={title}>
    <h2>{title}</h2>
    {children}
  </section>
);

export const Time = ({ at }: { at: string }) => (
  <time dateTime={at} title={at}>
    {moment(at)}
  </time>
);

export const Field = ({ label, children }: Parent & { label: string }) => (
  <label class="field">
    <span>{label}</span>
    {children}
  </label>
);

export const Spend = ({ label, spent, limit }: { label: string; spent: number; limit: number }) => (
  <label class="gauge">
    <span>{label}</span>
    <b>{t.outOf(dollars(spent), dollars(limit))}</b>
    <meter value={spent} max={limit || 1} high={limit * 0.8} optimum={0} />
  </label>
);

export const Progress = ({
  label,
  done,
  total,
}: {
  label: string;
  done: number;
  total: number;
}) => (
  <label class="gauge">
    <span>{label}</span>
    <b>{t.outOf(number(done), number(total))}</b>
    <progress value={done} max={total} />
  </label>
);
