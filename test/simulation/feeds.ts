// Two readers of each tenant's feed, who come and go. Each must be given every finished run once.
import { ReadFeed } from "#contracts";
import { persistently } from "./bus.ts";

export function startFeedReaders({ scheduler, random, bus, store, audit }, tenants) {
  const readers = [...tenants, ...tenants].map((tenant) => {
    const host = scheduler.host(`reader of ${tenant}`);
    const [port, ids] = [bus.portFor(host), []];
    let [cursor, isOver] = [undefined, false];
    async function catchUp() {
      for (let more = true; more;) {
        const asked = { cursor, limit: random.between(5, 40) };
        const page = await persistently(host.clock, () => port.call(ReadFeed, tenant, asked));
        ids.push(...page.runs.map(({ id }) => id));
        [cursor, more] = [page.cursor, page.next !== undefined];
      }
    }
    const reading = (async () => {
      for (let isLast = false; !isLast;) {
        await host.clock.sleep(random.below(20_000));
        isLast = isOver;
        await catchUp();
      }
    })().catch((error) => audit.bug(error));

    return async () => {
      isOver = true;
      await reading;
      const finished = [...store.tables.runs.values()].filter(
        (run) => run.tenant === tenant && run.result && !run.parent,
      );
      audit.fed(
        tenant,
        ids,
        finished.map(({ id }) => id),
      );
    };
  });
  /** Once no more runs will finish. */
  return () => Promise.all(readers.map((conclude) => conclude()));
}
