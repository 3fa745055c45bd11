import { hostname } from "node:os";
import { destination, pino, type Logger } from "pino";
import { Bus, NoResponder } from "#bus";
import { GetHealth, pingOf, type Service } from "#contracts";
import {
  allSettled,
  invalid,
  messageOf,
  outage,
  retryOnOutage,
  repeat,
  stopAll,
  systemClock,
  withoutCredentials,
  type Stop,
} from "#runtime";
import { loadDriver, openStore, type Store } from "#store";
import { startMonitor, startTracing, type Readiness } from "#telemetry";
import { readinessOf } from "./health.ts";
import { loadRoles, startRole, STOP_ORDER } from "./roles.ts";
import type { Settings } from "./settings.ts";
import { attach, isUp, type Address } from "./stack/attach.ts";
import { note } from "./terminal.ts";

const COVER_MS = 500;
const STARTING: Readiness = { ready: false, roles: [], checks: { started: false } };

export interface ConnectOptions {
  readonly signal: AbortSignal;
  /** A service logs its work, and waits for servers that are still starting. */
  readonly asService?: boolean;
  readonly natsAddress?: Address;
  /** Those that will run in this process if it has to start the servers. */
  readonly roles?: readonly Service[];
}

/** A command's servers, and the services that run in its process. */
export class Connection {
  readonly bus: Bus;
  readonly natsUrl: string;
  readonly mongodbUrl: string | undefined;
  readonly log: Logger;
  readonly #settings: Settings;
  readonly #patience: { signal: AbortSignal; forMs: number };
  readonly #hosted = new Map<Service, Stop>();
  /** The roles that are ready, which may include ones that a command starts by itself. */
  readonly #announced = new Set<string>();
  #store: Store | undefined;
  #stopCovering: Stop | undefined;
  #stopReporting: Stop | undefined;

  private constructor(
    parts: Pick<Connection, "bus" | "natsUrl" | "mongodbUrl" | "log">,
    settings: Settings,
    options: ConnectOptions,
  ) {
    this.bus = parts.bus;
    this.natsUrl = parts.natsUrl;
    this.mongodbUrl = parts.mongodbUrl;
    this.log = parts.log;
    this.#settings = settings;
    this.#patience = patienceOf(options);
  }

  /** Runs `work` on the servers that the settings name, or else on this home's embedded ones. */
  static async use<T>(
    settings: Settings,
    options: ConnectOptions,
    work: (connection: Connection) => Promise<T>,
  ): Promise<T> {
    const level = settings.logLevel ?? (options.asService ? "info" : "error");
    const log = pino({ level }, destination({ fd: 2, sync: true }));
    const releases: Stop[] = [];
    const embedded = async (server: "nats-server" | "mongod", address?: Address) => {
      const { url, release } = await attach(server, settings, options.signal, address);
      releases.push(release);
      return url;
    };
    let connection: Connection | undefined;
    try {
      // First, so that a service that waits for its servers is seen to be alive.
      if (options.asService && settings.monitor) {
        const probes = {
          alive: () => !connection?.bus.closed || options.signal.aborted,
          readiness: async () => connection?.readiness() ?? STARTING,
        };
        releases.push(await startMonitor(settings.monitor, probes, log));
      }
      releases.push(await startTracing(log));
      const starting = !settings.natsUrl && !isUp("nats-server", settings.home);
      const [natsUrl, mongodbUrl] = await allSettled([
        settings.natsUrl ?? embedded("nats-server", options.natsAddress),
        // Services on someone else's bus must not keep its runs in a private database.
        settings.mongodbUrl ?? (settings.natsUrl ? undefined : embedded("mongod")),
        // The time that the servers take to start is enough to load these.
        starting && Promise.all([loadDriver(), loadRoles(options.roles ?? [])]),
      ]);
      const access = { ...settings.natsAccess, asClient: !mongodbUrl && !options.asService };
      const bus = await retryOnOutage(() => Bus.connect(natsUrl, log, access), patienceOf(options));
      if (bus.permissionsOn) log.info("NATS permissions are on");
      connection = new Connection({ bus, natsUrl, mongodbUrl, log }, settings, options);
      try {
        return await work(connection);
      } finally {
        await connection.#close();
      }
    } finally {
      await stopAll(releases);
    }
  }

  async store(): Promise<Store> {
    const { mongodbUrl } = this;
    if (!mongodbUrl) throw invalid("NATS_URL is set, so running a service needs MONGODB_URL too.");
    return (this.#store ??= await retryOnOutage(() => openStore(mongodbUrl), this.#patience));
  }

  /** Runs a replica of each role in this process. */
  async host(roles: readonly Service[]): Promise<void> {
    if (roles.length === 0) return;
    const store = await this.store();
    await allSettled(
      roles.map(async (role) => {
        this.#hosted.set(
          role,
          await startRole(
            role,
            this.bus,
            store,
            this.log,
            this.#settings,
            () => this.#patience.signal.aborted,
          ),
        );
      }),
    );
    for (const role of roles) this.announce(role);
  }

  /** Counts a role as started in this process. */
  announce(role: string): void {
    this.#announced.add(role);
    const report = async () => ({
      ...(await this.readiness()),
      process: `${hostname()} ${process.pid}`,
      skewMs: systemClock.skewMs(),
    });
    this.#stopReporting ??= this.bus.serve(GetHealth, report, { byAll: true });
  }

  /** Whether this process can take work just now. */
  readiness(): Promise<Readiness> {
    const [roles, accepting] = [[...this.#announced], !this.#patience.signal.aborted];
    return readinessOf({ bus: this.bus, store: this.#store, roles, accepting });
  }

  /**
   * Sees to it that each role is served while the command runs. A role that nobody serves, now or
   * when another command exits, runs here.
   */
  async need(roles: readonly Service[]): Promise<void> {
    if (!this.mongodbUrl)
      return retryOnOutage(() => this.#expect(roles), { ...this.#patience, forMs: 5_000 });
    const cover = async () => this.host(await this.missing(roles));
    await cover();
    this.#stopCovering = repeat(COVER_MS, cover, (error) =>
      this.log.warn({ reason: messageOf(error) }, "could not start a service"),
    );
  }

  /** The roles that have no replica. A replica that is slow to answer still counts as one. */
  async missing(roles: readonly Service[], tenant = this.#settings.tenant): Promise<Service[]> {
    const answers = roles
      .filter((role) => !this.#hosted.has(role))
      .map((role) =>
        this.bus.call(pingOf(role), tenant, {}, 1_000).then(
          () => [],
          (error: unknown) => (error instanceof NoResponder ? [role] : []),
        ),
      );
    return (await Promise.all(answers)).flat();
  }

  async #expect(roles: readonly Service[]): Promise<void> {
    // A run can do without memory, and says so in its gaps. Only local mode needs an answerer.
    const missing = await this.missing(
      roles.filter((role) => !["memory", "answerer"].includes(role) || roles.length === 1),
    );
    if (missing.length === 0) return;
    throw outage(
      `No ${missing.join(", ")} service is running at ${withoutCredentials(this.natsUrl)}. ` +
        "Start it with `cotejo serve`, or set MONGODB_URL to run it in this command.",
    );
  }

  async #close(): Promise<void> {
    await this.#stopCovering?.();
    await this.#stopReporting?.();
    const slow = setTimeout(() => note("Finishing the steps in hand…"), 2_000);
    for (const roles of STOP_ORDER)
      await stopAll(roles.flatMap((role) => this.#hosted.get(role) ?? []));
    clearTimeout(slow);
    await Promise.all([this.bus.close(), this.#store?.close()]);
  }
}

const patienceOf = ({ signal, asService }: ConnectOptions) => ({
  signal,
  forMs: asService ? 20_000 : 0,
});
