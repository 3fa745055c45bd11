// Approved answers and rulings in MongoDB. They outlive their runs.
import { batchedByKey } from "#runtime";
import { keyOf, type Store } from "#store";
import type { StoredAnswer } from "../research/approved-answers.ts";
import type { Ruled } from "../research/overruled.ts";
import type { GatekeeperStore } from "./port.ts";

export async function openDecisions(store: Store) {
  const [answers, rulings] = await Promise.all([
    store.collection<StoredAnswer>({
      name: "gatekeeper_answers",
      indexes: [{ key: { tenant: 1, key: 1 } }],
    }),
    store.collection<{ tenant: string; marks: readonly string[]; ruled: Ruled }>({
      name: "gatekeeper_rulings",
      indexes: [{ key: { tenant: 1, marks: 1 } }],
    }),
  ]);
  return { answers, rulings };
}

export function decisionsIn({
  answers,
  rulings,
}: Awaited<ReturnType<typeof openDecisions>>): Pick<GatekeeperStore, "answers" | "rulings"> {
  const sort = { "answer.approval.at": -1, id: 1 } as const;
  return {
    answers: {
      async put(answer) {
        const id = keyOf(answer.tenant, answer.id);
        if (!(await answers.insert(id, answer)))
          await answers.replace(id, answer, { revision: { $lt: answer.revision } });
      },
      get: (tenant, id) => answers.get(keyOf(tenant, id)),
      withKey: (tenant, key, limit) => answers.find({ tenant, key }, { sort, limit }),
      list: (tenant, page) => answers.find({ tenant, key: { $exists: true } }, { sort, ...page }),
    },
    rulings: {
      add: (tenant, id, marks, ruled) =>
        rulings.insert(keyOf(tenant, id), { tenant, marks, ruled }),
      // Every judged run asks, so those of one moment share a query.
      on: batchedByKey<readonly string[], Ruled[]>(async (tenant, asked) => {
        const found = await rulings.find({ tenant, marks: { $in: [...new Set(asked.flat())] } });
        return asked.map((wanted) =>
          found
            .filter(({ marks }) => marks.some((mark) => wanted.includes(mark)))
            .map(({ ruled }) => ruled),
        );
      }),
    },
  };
}
