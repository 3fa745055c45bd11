import type { IncomingMessage } from "node:http";
import { invalid } from "#runtime";
import { Refusal } from "./problems.ts";

/** Leaves room for the gateway's own fields within the 1 MiB that NATS allows a message. */
const MAX_JSON_BYTES = 1_000_000;

/** A declared length past the limit is refused before any of the body is read. */
async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = () =>
    new Refusal("too_large", `The body is over this route's limit of ${maxBytes} bytes.`);
  if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    // The socket must outlive a refusal, which is sent on it.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      chunks.push(chunk);
      if ((bytes += chunk.length) > maxBytes) break;
    }
  } catch {
    throw invalid("The body was cut short.");
  }
  if (bytes > maxBytes) throw tooLarge();
  return Buffer.concat(chunks);
}

export async function readJsonText(request: IncomingMessage): Promise<string> {
  const bytes = await readBody(request, MAX_JSON_BYTES);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalid("Invalid request: the body is not UTF-8.");
  }
}

export async function readFileBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  if (request.headers["content-type"]?.toLowerCase().startsWith("multipart/")) {
    throw invalid("Send the file's bytes as the whole body, and not as a form.");
  }
  return readBody(request, maxBytes);
}
