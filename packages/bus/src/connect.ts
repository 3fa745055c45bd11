import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import {
  connect,
  credsAuthenticator,
  errors,
  nkeyAuthenticator,
  type NatsConnection,
  type NodeConnectionOptions,
} from "@nats-io/transport-node";
import { z } from "zod";
import { decodeText, invalid, messageOf, outage, withoutCredentials } from "#runtime";
import { privateInbox } from "./replies.ts";

export const NatsUrl = z
  .string()
  .refine(
    (urls) =>
      urls.split(",").every((url) => /^\s*(nats|tls):\/\/./.test(url) && URL.canParse(url.trim())),
    "must be a URL such as nats://localhost:4222",
  );

/** Paths of the files with which to sign in and to encrypt. A password or a token goes in the URL. */
export interface NatsAccess {
  /** A user's JWT and seed, as `nsc` writes them. */
  readonly credsFile?: string | undefined;
  /** A user's nkey seed. */
  readonly nkeyFile?: string | undefined;
  /** The authorities to trust for the server's certificate, in PEM. */
  readonly caFile?: string | undefined;
  /** A client certificate and its key, in PEM. */
  readonly certFile?: string | undefined;
  readonly keyFile?: string | undefined;
}

/** The names are those that the `nats` command reads. */
export const readNatsAccess = (env: NodeJS.ProcessEnv): NatsAccess => ({
  credsFile: env.NATS_CREDS,
  nkeyFile: env.NATS_NKEY,
  caFile: env.NATS_CA,
  certFile: env.NATS_CERT,
  keyFile: env.NATS_KEY,
});

/** Trying again would not help with any of these. */
const REFUSAL = /authoriz|authentic|certificate|\b(tls|ssl)\b/i;

/** `urls` is one URL, or several with commas between them. The first carries the credentials. */
export async function connectNats(
  urls: string,
  name: string,
  access: NatsAccess = {},
): Promise<NatsConnection> {
  const servers = urls.split(",").map((url) => new URL(url.trim()));
  const user = decodeURIComponent(servers[0]?.username ?? "");
  const pass = decodeURIComponent(servers[0]?.password ?? "");
  const [authenticator, tls] = await Promise.all([authenticatorOf(access), tlsOf(servers, access)]);
  try {
    const nats = await connect({
      name,
      servers: servers.map(({ host }) => host),
      ...(pass ? { user, pass } : user && { token: user }),
      ...(authenticator && { authenticator }),
      ...(tls && { tls }),
      inboxPrefix: privateInbox(),
      timeout: 5_000,
      // By default the client gives up for good after twenty seconds.
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      pingInterval: 5_000,
      noAsyncTraces: true,
    });
    outlastClockJumps(nats);
    return nats;
  } catch (error) {
    const reason = messageOf(error).trim();
    // A server that wants a client certificate says nothing more than this.
    const silent = tls && !access.certFile && error instanceof errors.TimeoutError;
    const hint = silent ? ". It may want a client certificate" : "";
    const message = `Cannot connect to NATS at ${withoutCredentials(urls)}: ${reason}${hint}`;
    throw REFUSAL.test(reason) ? invalid(message) : outage(message, error);
  }
}

interface Internals {
  readonly protocol: { selectServer(): { lastConnect: number } | undefined };
}

/**
 * The client spaces its attempts by the machine's date. Once that is set back, it would not try a
 * server again until the date had caught up with its last attempt.
 */
function outlastClockJumps(nats: NatsConnection): void {
  const { protocol } = nats as unknown as Internals;
  const select = protocol.selectServer.bind(protocol);
  protocol.selectServer = () => {
    const server = select();
    if (server) server.lastConnect = Math.min(server.lastConnect, Date.now());
    return server;
  };
}

async function authenticatorOf({ credsFile, nkeyFile }: NatsAccess) {
  if (credsFile && nkeyFile) throw invalid("Give NATS a creds file or an nkey file, not both.");
  const path = credsFile ?? nkeyFile;
  if (!path) return undefined;
  const kind = credsFile ? "creds" : "nkey";
  const text = await read(path, kind);
  const authenticator = credsFile
    ? credsAuthenticator(Buffer.from(`${text}\n`))
    : nkeyAuthenticator(Buffer.from(/\bSU[A-Z2-7]{56}\b/.exec(text)?.[0] ?? text));
  try {
    // Otherwise a bad file would show only as a connection that closes.
    authenticator("trial");
  } catch {
    throw invalid(`${path} is not a NATS ${kind} file.`);
  }
  return authenticator;
}

async function tlsOf(
  [first, ...others]: URL[],
  { caFile, certFile, keyFile }: NatsAccess,
): Promise<NodeConnectionOptions["tls"]> {
  if (!certFile !== !keyFile)
    throw invalid(
      "A client certificate for NATS needs both its certificate file and its key file.",
    );
  if (first?.protocol !== "tls:" && !caFile && !certFile) return undefined;
  const host = first?.hostname.replace(/^\[|\]$/g, "") ?? "";
  return {
    ...(caFile && { ca: await read(caFile, "CA") }),
    ...(certFile && { cert: await read(certFile, "certificate") }),
    ...(keyFile && { key: await read(keyFile, "key") }),
    // Given an address and no name, the client would expect a certificate for "localhost".
    ...(isIP(host) && others.length === 0 && { host }),
  };
}

const read = (path: string, kind: string) =>
  readFile(path).then(decodeText, (error: unknown) =>
    Promise.reject(invalid(`Cannot read the NATS ${kind} file: ${messageOf(error)}`)),
  );
