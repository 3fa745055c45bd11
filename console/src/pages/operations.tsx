import { useEffect, useState } from "preact/hooks";
import type { Dimension, StatsRow } from "#contracts";
import { allOf, api } from "../api.ts";
import { useAction, useLoad } from "../hooks.ts";
import {
  Await,
  Badge,
  Empty,
  Failure,
  Field,
  PageHead,
  Section,
  Spend,
  Time,
} from "../parts/basics.tsx";
import { Chart } from "../parts/chart.tsx";
import { Decision, Options } from "../parts/forms.tsx";
import { Paged } from "../parts/paged.tsx";
import { linkTo } from "../router.ts";
import { dollars, moment, number, percent, seconds, t } from "../words/index.ts";

const DAY_MS = 86_400_000;
const REFRESH_MS = 15_000;
const PERIODS = [7, 30, 90];
const BREAKER_TONES = { closed: "good", half_open: "warn", open: "bad" } as const;

const FIGURES = [
  { name: "availability", of: (row) => row.availability, format: percent, top: 1 },
  { name: "criticAcceptance", of: (row) => row.criticAcceptance, format: percent, top: 1 },
  { name: "humanAcceptance", of: (row) => row.humanAcceptance, format: percent, top: 1 },
  { name: "usdPerCompleted", of: (row) => row.usdPerCompleted, format: dollars },
  { name: "latency", of: (row) => row.latencyMs.p95, format: seconds },
  { name: "spend", of: (row) => row.spentUsd, format: dollars },
] as const satisfies {
  name: string;
  of: (row: StatsRow) => number | null;
  format: (value: number) => string;
  top?: number;
}[];

function useRefreshed<T>(load: () => Promise<T>, inputs: readonly unknown[] = []) {
  const loaded = useLoad(load, inputs);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || loaded.reload(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [loaded.reload]);
  return loaded;
}

/** The period in the days that `stats` counts back from now, so that it starts at a UTC midnight. */
const spanOf = (days: number) => days - 1 + (Date.now() % DAY_MS) / DAY_MS;

export function OperationsPage() {
  const [days, setDays] = useState(30);
  const stats = useRefreshed(
    () => Promise.all([api.stats(spanOf(days)), api.stats(spanOf(days), "day")]),
    [days],
  );
  const dates = Array.from({ length: days }, (_, index) =>
    new Date(Date.now() - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
  return (
    <>
      <PageHead title={t.nav.operations} lead={t.operations.lead}>
        {PERIODS.map((period) => (
          <button
            key={period}
            class="chip"
            aria-pressed={period === days}
            onClick={() => setDays(period)}
          >
            {t.operations.days(period)}
          </button>
        ))}
      </PageHead>
      <Await of={stats}>
        {([
          {
            rows: [overall],
          },
          daily,
        ]) => {
          if (!overall) return <Empty title={t.operations.none}>{t.operations.noneNote}</Empty>;
          const rows = new Map(daily.rows.map((row) => [row.group, row]));
          return (
            <>
              <div class="charts">
                {FIGURES.map(({ name, of, ...scale }) => (
                  <Chart
                    key={name}
                    {...t.operations.figures[name]}
                    {...scale}
                    overall={of(overall)}
                    points={dates.map((day) => {
                      const row = rows.get(day);
                      return { day, value: row && of(row) };
                    })}
                  />
                ))}
              </div>
              <Breakdown days={days} />
            </>
          );
        }}
      </Await>
      <div class="split even">
        <DailyBudget />
        <Breakers />
      </div>
      <DeadLetters />
    </>
  );
}

function Breakdown({ days }: { days: number }) {
  const [by, setBy] = useState<Dimension>("day");
  const loaded = useRefreshed(async () => {
    const { rows } = await api.stats(spanOf(days), by);
    return by === "day" ? rows.toSorted((a, b) => b.group.localeCompare(a.group)) : rows;
  }, [days, by]);
  return (
    <section class="stack">
      <div class="row">
        <h2 class="grow">{t.operations.breakdown}</h2>
        <select
          aria-label={t.operations.breakdown}
          value={by}
          onChange={({ currentTarget }) => setBy(currentTarget.value as Dimension)}
        >
          <Options of={t.operations.by} />
        </select>
      </div>
      <Await of={loaded}>
        {(rows) => (
          <div class="table" tabIndex={0} role="group" aria-label={t.operations.breakdown}>
            <table>
              <thead>
                <tr>
                  <td />
                  <th>{t.nav.runs}</th>
                  {FIGURES.map(({ name }) => (
                    <th key={name}>{t.operations.figures[name].title}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {rows.map((row) => (
                  <tr key={row.group}>
                    <th scope="row">{row.group}</th>
                    <td>{number(row.runs)}</td>
                    {FIGURES.map(({ name, of, format }) => {
                      const value = of(row);
                      return <td key={name}>{value === null ? "–" : format(value)}</td>;
                    })}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Await>
    </section>
  );
}

function DailyBudget() {
  const loaded = useRefreshed(api.budget);
  return (
    <Section title={t.operations.budget}>
      <Await of={loaded}>
        {({ limitUsd, spentUsd, heldUsd, runLimitUsd }) => (
          <div class="card stack">
            <Spend label={t.operations.today} spent={spentUsd} limit={limitUsd} />
            <div class="row">
              <p class="soft small grow">
                {t.operations.held(dollars(heldUsd), dollars(runLimitUsd))}
              </p>
              <Decision
                label={t.operations.change}
                title={t.operations.budget}
                confirm={t.save}
                onConfirm={(fields) => api.setBudget(Number(fields("limit"))).then(loaded.refresh)}
              >
                <Field label={t.operations.limit}>
                  <input
                    name="limit"
                    type="number"
                    min={0}
                    step="any"
                    required
                    defaultValue={limitUsd}
                  />
                </Field>
              </Decision>
            </div>
          </div>
        )}
      </Await>
    </Section>
  );
}

function Breakers() {
  const loaded = useRefreshed(api.breakers);
  return (
    <Section title={t.operations.breakers}>
      <Await of={loaded}>
        {({ breakers }) =>
          breakers.length === 0 ? (
            <Empty title={t.operations.noBreakers}>{t.operations.breakersNote}</Empty>
          ) : (
            <ul class="list">
              {breakers.map(({ name, shared, state, until, failures }) => (
                <li key={`${shared} ${name}`}>
                  <div class="grow">
                    <code>{name}</code>
                    <p class="soft small">
                      {shared ? t.operations.everyTenant : t.operations.thisTenant}{" "}
                      {t.operations.failures(failures)} {until && t.operations.until(moment(until))}
                    </p>
                  </div>
                  <Badge tone={BREAKER_TONES[state]}>{t.operations.state[state]}</Badge>
                </li>
              ))}
            </ul>
          )
        }
      </Await>
    </Section>
  );
}

function DeadLetters() {
  const {
    value = [],
    error,
    reload,
  } = useRefreshed(() => allOf(async (skip) => (await api.deadLetters(skip)).letters));
  const action = useAction();
  if (!error && value.length === 0) return null;
  return (
    <Section title={t.operations.deadLetters}>
      <Failure error={error} retry={reload} />
      <Failure error={action.error} />
      <Paged items={value}>
        {(page) => (
          <ul class="list">
            {page.map(({ id, at, subject, reason, body, replayedAs }) => (
              <li key={id}>
                <div class="grow">
                  <p>{reason}</p>
                  <code class="clamp">{body}</code>
                  <p class="meta">
                    <Time at={at} />
                    <code>{subject}</code>
                  </p>
                </div>
                {replayedAs ? (
                  <a href={linkTo(`runs/${replayedAs}`)}>{t.operations.replayed}</a>
                ) : (
                  <button
                    disabled={action.busy}
                    onClick={() => action.run(() => api.replay(id).then(reload))}
                  >
                    {t.operations.replay}
                  </button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Section>
  );
}
