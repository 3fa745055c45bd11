import { isIPv6 } from "node:net";
import { Argument, Option, type Command } from "commander";
import { SERVICES, type Service } from "#contracts";
import { aborted, invalid, parseInput, stopAll } from "#runtime";
import { readGatewaySettings, startGateway, Tokens } from "#services/gateway";
import manifest from "../../../package.json" with { type: "json" };
import { show, type Context, type ContextOf } from "../command.ts";
import { Connection } from "../connection.ts";
import { takePart } from "../erasing.ts";
import { gatewayAccess } from "../gateway-access.ts";
import { tuningOf } from "../roles.ts";
import { Host, Port } from "../settings.ts";
import { LOOPBACK, reachable } from "../stack/servers.ts";

const GATEWAY_PORT = 8080;

const hostOption = (description: string) =>
  new Option("--host <address>", `${description} (default: ${LOOPBACK})`).argParser((host) =>
    parseInput(Host, host, "host"),
  );
const parsePort = (port: string) => parseInput(Port, port, "port");

function authorityOf(host: string, port: number): string {
  return `${isIPv6(reachable(host)) ? `[${host}]` : reachable(host)}:${port}`;
}

/** Serves HTTP until the command is signalled. */
async function runGateway(
  { settings, signal }: Context,
  connection: Connection,
  address: { host: string; port: number },
  onReady: () => void,
): Promise<void> {
  const log = connection.log.child({ role: "gateway" });
  const worker = { bus: connection.bus, log, tuning: tuningOf(settings) };
  const options = { ...readGatewaySettings(process.env), ...address, version: manifest.version };
  const store = await connection.store();
  const stops = [
    ...(await startGateway(worker, store, options)),
    takePart("gateway", worker, store),
  ];
  connection.announce("gateway");
  onReady();
  await aborted(signal);
  log.info("draining");
  await stopAll(stops);
}

interface UpOptions {
  host?: string;
  natsPort?: number;
  httpPort?: number;
}

export function addUp(program: Command, contextOf: ContextOf): void {
  program
    .command("up")
    .description("run every service and the gateway until stopped, and print how to connect")
    .addOption(hostOption("where the gateway and the embedded NATS listen"))
    .option("--nats-port <port>", "NATS's port (default: chosen once, then kept)", parsePort)
    .option("--http-port <port>", "the gateway's port (default: chosen once, then kept)", parsePort)
    .action(({ host, natsPort, httpPort }: UpOptions, command: Command) => {
      const context = contextOf(command);
      const { settings, signal, tenant } = context;
      if (settings.natsUrl && natsPort) {
        throw invalid("--nats-port is for the embedded NATS, but NATS_URL is set.");
      }
      const natsAddress = { host, port: natsPort };
      const options = { signal, asService: true, natsAddress, roles: SERVICES };
      return Connection.use(settings, options, async (connection) => {
        await connection.host(SERVICES);
        const tokens = await Tokens.open(await connection.store());
        const wanted = { tenant, host: host ?? LOOPBACK, port: httpPort };
        const { port, token } = await gatewayAccess(settings.home, tokens, wanted);
        const authority = authorityOf(wanted.host, port);
        const urls = {
          nats: connection.natsUrl,
          http: `http://cotejo:${token}@${authority}`,
          // A fragment is sent to no server, and so reaches no log.
          console: `http://${authority}/#token=${token}`,
          mongodb: connection.mongodbUrl,
        };
        const lines = [
          "Cotejo is up. Stop it with Ctrl-C.",
          `Console: ${urls.console}`,
          `HTTP API: ${urls.http}`,
          `NATS_URL=${urls.nats}`,
          `MONGODB_URL=${urls.mongodb}`,
        ];
        await runGateway(context, connection, { host: wanted.host, port }, () =>
          show(context, urls, () => lines.join("\n")),
        );
      });
    });
}

export function addServe(program: Command, contextOf: ContextOf): void {
  program
    .command("serve")
    .description("run one replica of one service until stopped")
    .addArgument(new Argument("<role>").choices([...SERVICES, "gateway"]))
    .addOption(hostOption("where the gateway listens"))
    .option("--port <port>", `the gateway's port (default: ${GATEWAY_PORT})`, parsePort)
    .action(
      (role: Service | "gateway", given: { host?: string; port?: number }, command: Command) => {
        const context = contextOf(command);
        const { settings, signal } = context;
        if (role !== "gateway" && (given.host ?? given.port)) {
          throw invalid(`--host and --port are for the gateway. The ${role} listens on the bus.`);
        }
        return Connection.use(settings, { signal, asService: true }, async (connection) => {
          if (role === "gateway") {
            const { host = LOOPBACK, port = GATEWAY_PORT } = given;
            const http = `http://${authorityOf(host, port)}`;
            return runGateway(context, connection, { host, port }, () =>
              show(context, { role, ready: true, http }, () => `The gateway is ready at ${http}.`),
            );
          }
          await connection.host([role]);
          show(context, { role, ready: true }, () => `The ${role} is ready.`);
          await aborted(signal);
          connection.log.info({ role }, "draining");
        });
      },
    );
}
