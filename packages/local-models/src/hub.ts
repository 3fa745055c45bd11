import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { EnvHttpProxyAgent, fetch } from "undici";
import { messageOf, outage, systemCodeOf, withoutCredentials } from "#runtime";
import type { ModelSource } from "./settings.ts";

const CONNECT_MS = 3_000;
const SILENCE_MS = 30_000;
/** A network that drops packets would otherwise cost every command the same wait. */
const TIMEOUT_REMEMBERED_MS = 10 * 60_000;
const PROGRESS_MS = 2_000;

const megabytes = (bytes: number) => Math.round(bytes / 1e6);

async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

/** The files of one model on Hugging Face. The caller holds the lock on `folder`. */
export class Downloads {
  readonly #source: ModelSource;
  readonly #folder: string;
  readonly #report: (progress: string) => void;
  readonly #dispatcher = new EnvHttpProxyAgent({
    connectTimeout: CONNECT_MS,
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
  });

  constructor(source: ModelSource, folder: string, report: (progress: string) => void) {
    this.#source = source;
    this.#folder = folder;
    this.#report = report;
  }

  /** The file's local path, or nothing if the model has no such file. */
  async fetch(file: string): Promise<string | undefined> {
    const path = join(this.#folder, file);
    if (existsSync(path)) return path;
    const hub = withoutCredentials(this.#source.hub);
    const marker = join(this.#folder, "timed-out");
    const timedOutAt = (await stat(marker).catch(() => undefined))?.mtimeMs ?? 0;
    if (Date.now() - timedOutAt < TIMEOUT_REMEMBERED_MS) {
      throw outage(`${hub} timed out a few minutes ago. To try again now, delete ${marker}.`);
    }
    try {
      return (await this.#download(file, path)) ? path : undefined;
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      if (/TIME_?D?OUT/.test(String(systemCodeOf(cause)))) await writeFile(marker, "");
      const reason = messageOf(cause) || String(systemCodeOf(cause));
      throw outage(`Cannot download ${file} from ${hub}: ${reason}.`);
    }
  }

  async #download(file: string, path: string): Promise<boolean> {
    const { hub, name, pin } = this.#source;
    // A short command may end before its download does, so the next one takes it up.
    const [part, tag] = [`${path}.part`, `${path}.etag`];
    const version = await readFile(tag, "utf8").catch(() => "");
    const had = version ? ((await stat(part).catch(() => undefined))?.size ?? 0) : 0;
    const response = await fetch(`${hub}/${name}/resolve/${pin?.revision ?? "main"}/${file}`, {
      dispatcher: this.#dispatcher,
      headers: had > 0 ? { range: `bytes=${had}-`, "if-range": version } : {},
    });
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      if (response.status === 416 && had > 0) {
        await rm(tag);
        return this.#download(file, path);
      }
      // Hugging Face answers 401 for a model that does not exist, and mirrors may answer 403.
      if ([401, 403, 404].includes(response.status)) return false;
      throw new Error(`it answered ${response.status}`);
    }

    const resumed = response.status === 206;
    let received = resumed ? had : 0;
    const total = received + Number(response.headers.get("content-length"));
    const progress = () =>
      this.#report(
        `Downloading ${name}: ${megabytes(received)}${total >= received ? ` of ${megabytes(total)}` : ""} MB`,
      );
    await mkdir(dirname(path), { recursive: true });
    if (!resumed) await rm(part, { force: true });
    await writeFile(tag, response.headers.get("etag") ?? "");
    let shownAt = /\.(onnx|safetensors|gguf)$/.test(file) ? 0 : Date.now();
    await pipeline(
      response.body,
      async function* (chunks: AsyncIterable<Uint8Array>) {
        for await (const chunk of chunks) {
          received += chunk.length;
          if (Date.now() - shownAt > PROGRESS_MS) {
            shownAt = Date.now();
            progress();
          }
          yield chunk;
        }
      },
      createWriteStream(part, { flags: "a" }),
    );
    if (pin && /\.(safetensors|gguf)$/.test(file) && (await hashOf(part)) !== pin.sha256) {
      await rm(part);
      throw new Error(`its SHA-256 is not that of revision ${pin.revision}`);
    }
    await rename(part, path);
    await rm(tag);
    return true;
  }
}
