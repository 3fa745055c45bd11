import { systemClock, type Clock } from "./clock.ts";

/**
 * Gathers calls into batches with no timer: whatever queues while one batch is out goes as the
 * next. `send` answers each item in order, and an `Error` among its answers fails that item alone.
 */
export function batched<Item, Answer>(
  send: (items: Item[]) => Promise<(Answer | Error)[]>,
  clock: Clock = systemClock,
  onIdle?: () => void,
): (item: Item) => Promise<Answer> {
  let queue: { item: Item; resolve(answer: Answer): void; reject(error: unknown): void }[] = [];
  let sending = false;

  async function drain() {
    while (queue.length > 0) {
      const batch = queue;
      queue = [];
      try {
        const answers = await send(batch.map(({ item }) => item));
        answers.forEach((answer, index) => {
          if (answer instanceof Error) batch[index]?.reject(answer);
          else batch[index]?.resolve(answer);
        });
      } catch (error) {
        for (const waiter of batch) waiter.reject(error);
      }
    }
    sending = false;
    onIdle?.();
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (sending) return;
      sending = true;
      // Calls made in the same turn of the event loop share the first batch too.
      clock.soon(() => void drain());
    });
}

/** A separate `batched` queue for each key, kept only while it is busy. */
export function batchedByKey<Item, Answer>(
  send: (key: string, items: Item[]) => Promise<(Answer | Error)[]>,
  clock: Clock = systemClock,
): (key: string, item: Item) => Promise<Answer> {
  const queues = new Map<string, (item: Item) => Promise<Answer>>();
  return (key, item) => {
    const queue =
      queues.get(key) ??
      batched<Item, Answer>(
        (items) => send(key, items),
        clock,
        () => queues.delete(key),
      );
    queues.set(key, queue);
    return queue(item);
  };
}

const MESSAGE_BYTES = 700_000;

/** As many of the first items as fit in one message, and always at least one. */
export function inOneMessage<Item>(items: readonly Item[]): Item[] {
  let bytes = 0;
  return items.filter((item, index) => {
    bytes += Buffer.byteLength(JSON.stringify(item));
    return index === 0 || bytes <= MESSAGE_BYTES;
  });
}
