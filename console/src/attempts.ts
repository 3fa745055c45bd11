/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

const unanswered = new Map<string, string>();

/**
 * Sends a request that starts a run. One that got no reply may have been accepted all the same, so
 * sending it again uses the same id, and the run is not started and paid for twice.
 */
export async function sendOnce<Request extends object, Reply>(
  request: Request,
  send: (request: Request & { id: string }) => Promise<Reply>,
): Promise<Reply> {
  const key = JSON.stringify(request);
  const id = unanswered.get(key) ?? newId();
  unanswered.set(key, id);
  const reply = await send({ ...request, id });
  unanswered.delete(key);
  return reply;
}
