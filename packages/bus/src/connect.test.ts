import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { nkeys } from "@nats-io/transport-node";
import { expect, it, onTestFinished, vi } from "vitest";
import { startConfiguredNats } from "../../../test/support/servers.ts";
import { eventually, scratch } from "../../../test/support/system.ts";
import { connectNats, readNatsAccess } from "./connect.ts";

async function serverWith(config, folder = scratch()) {
  writeFileSync(join(folder, "nats.conf"), config);
  const server = await startConfiguredNats(folder, "nats.conf");
  onTestFinished(() => server.stop());
  return server.address;
}

/** "connected", or the code and message of the failure. */
const attempt = (url, env = {}) =>
  connectNats(url, "test", readNatsAccess(env)).then(
    (nats) => nats.close().then(() => "connected"),
    ({ code, message }) => `${code}: ${message}`,
  );

const seedOf = (pair) => Buffer.from(pair.getSeed()).toString();

function jwt(issuer, subject, nats) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), iat: 1 };
  const signed = [
    { typ: "JWT", alg: "ed25519-nkey" },
    { ...claims, nats: { ...nats, version: 2 } },
  ]
    .map(encode)
    .join(".");
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString("base64url")}`;
}

it("signs in with a password or an nkey, and never shows either", async () => {
  const user = nkeys.createUser();
  const folder = scratch({
    "user.nk": `\uFEFF${seedOf(user)}\r\n`,
    "stranger.nk": seedOf(nkeys.createUser()),
    "notes.txt": "not a seed",
  });
  const address = await serverWith(
    `authorization { users: [{ user: app, password: "p@ss/word" }, { nkey: ${user.getPublicKey()} }] }`,
  );
  const withKey = (name) => attempt(`nats://${address}`, { NATS_NKEY: join(folder, name) });

  expect(await attempt(`nats://app:p%40ss%2Fword@${address}`)).toBe("connected");
  expect(await attempt(`nats://app:hunter2@${address}`)).toMatch(/^invalid: (?!.*hunter2).*Author/);
  expect(await withKey("user.nk")).toBe("connected");
  expect(await withKey("stranger.nk")).toMatch(/^invalid: .*Authorization/);
  expect(await withKey("notes.txt")).toMatch(/^invalid: .*notes.txt is not a NATS nkey file/);
  expect(await withKey("absent.nk")).toMatch(/^invalid: Cannot read the NATS nkey file.*absent.nk/);
});

it("signs in with a creds file", async () => {
  const [operator, account, user] = [
    nkeys.createOperator(),
    nkeys.createAccount(),
    nkeys.createUser(),
  ];
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, imports: -1, exports: -1, leaf: -1, wildcards: true };
  const folder = scratch({
    "operator.jwt": jwt(operator, operator, { type: "operator" }),
    "user.creds": [
      "-----BEGIN NATS USER JWT-----",
      jwt(account, user, { type: "user", ...unlimited }),
      "------END NATS USER JWT------",
      "",
      "-----BEGIN USER NKEY SEED-----",
      seedOf(user),
      "------END USER NKEY SEED------",
    ].join("\r\n"),
  });
  const address = await serverWith(
    `operator: "operator.jwt"
    resolver: MEMORY
    resolver_preload { ${account.getPublicKey()}: "${jwt(operator, account, { type: "account", limits })}" }`,
    folder,
  );
  const withCreds = (name) => attempt(`nats://${address}`, { NATS_CREDS: join(folder, name) });

  expect(await withCreds("user.creds")).toBe("connected");
  expect(await withCreds("operator.jwt")).toMatch(/^invalid: .* is not a NATS creds file/);
  expect(await attempt(`nats://${address}`)).toMatch(/^invalid: .*Authorization/);
});

it("checks the server's certificate against a CA, and presents its own", async () => {
  const folder = scratch();
  const certify = (name, ...more) =>
    execFileSync(
      "openssl",
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`
        .split(" ")
        .concat(more),
      { cwd: folder, stdio: "pipe" },
    );
  const byCa = ["-CA", "ca.pem", "-CAkey", "ca.key"];
  certify("ca");
  certify("other");
  certify("server", ...byCa, "-addext", "subjectAltName=IP:127.0.0.1");
  certify("client", ...byCa);
  const [secure, plain] = await Promise.all([
    serverWith(
      "tls { cert_file: server.pem, key_file: server.key, ca_file: ca.pem, verify: true, timeout: 20 }",
      folder,
    ),
    serverWith("debug: false"),
  ]);
  const [NATS_CA, NATS_CERT, NATS_KEY, other] = [
    "ca.pem",
    "client.pem",
    "client.key",
    "other.pem",
  ].map((name) => join(folder, name));
  const all = { NATS_CA, NATS_CERT, NATS_KEY };
  const url = `tls://${secure}`;

  expect(await attempt(url, all)).toBe("connected");
  expect(await attempt(url, { ...all, NATS_CA: other })).toMatch(/^invalid: .*certificate/);
  expect(await attempt(url.replace("127.0.0.1", "localhost"), all)).toMatch(/^invalid: .*Hostname/);
  expect(await attempt(url, { NATS_CA, NATS_CERT })).toMatch(/^invalid: .*needs both/);
  expect(await attempt(url, { ...all, NATS_CERT: other })).toMatch(/^invalid: .*mismatch/);
  // A CA asks for TLS, whatever the URL's scheme, so a server without it gets no password.
  expect(await attempt(`nats://${plain}`, { NATS_CA })).toMatch(/^invalid: .*tls/i);
});

it("reconnects although the machine's date has been set back", async () => {
  const nats = await connectNats(`nats://${await serverWith("")}`, "test");
  onTestFinished(() => nats.close());
  const first = nats.info.client_id;
  const { now } = Date;
  vi.spyOn(Date, "now").mockImplementation(() => now() - 1_200_000);
  await nats.reconnect();
  await eventually(() => expect(nats.info?.client_id).toBeGreaterThan(first));
});
