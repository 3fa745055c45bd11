import type { HttpBindings } from "@hono/node-server";
import { invalid } from "#runtime";
import { Refusal } from "./problems.ts";

/** Leaves room for the gateway's own fields within the 1 MiB that NATS allows a message. */
const MAX_JSON_BYTES = 1_000_000;

/** A declared length past the limit is refused before any of the body is read. */
async function readBody({ incoming, outgoing }: HttpBindings, maxBytes: number): Promise<Buffer> {
  const tooLarge = () =>
    new Refusal("too_large", `The body is over this route's limit of ${maxBytes} bytes.`);
  if (Number(incoming.headers["content-length"]) > maxBytes) throw tooLarge();
  if (incoming.headers.expect) outgoing.writeContinue();
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    // The socket must outlive a refusal, which is sent on it.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      chunks.push(chunk);
      if ((bytes += chunk.length) > maxBytes) break;
    }
  } catch {
    throw invalid("The body was cut short.");
  }
  if (bytes > maxBytes) throw tooLarge();
  return Buffer.concat(chunks);
}

export async function readJsonText(exchange: HttpBindings): Promise<string> {
  const bytes = await readBody(exchange, MAX_JSON_BYTES);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalid("Invalid request: the body is not UTF-8.");
  }
}

export async function readFileBody(exchange: HttpBindings, maxBytes: number): Promise<Buffer> {
  if (exchange.incoming.headers["content-type"]?.toLowerCase().startsWith("multipart/")) {
    throw invalid("Send the file's bytes as the whole body, and not as a form.");
  }
  return readBody(exchange, maxBytes);
}
