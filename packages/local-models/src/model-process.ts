import { fork, type ChildProcess } from "node:child_process";
import { workerPath } from "#runtime";
import type { Manifest } from "./manifest.ts";
import type { Input, Launch, Report } from "./protocol.ts";

/** A batch takes under a second. This is for a process that has hung. */
const BATCH_TIMEOUT_MS = 120_000;

/**
 * One copy of a model. It is a process and not a thread, because native code can be stopped only
 * by ending its process, and a crash in it must not take the service along.
 */
export class ModelProcess {
  readonly ready: Promise<Manifest>;
  readonly #child: ChildProcess;
  #waiter: { resolve(report: Report): void; reject(error: Error): void } | undefined;
  #death: Error | undefined;

  constructor(launch: Launch, onProgress: (message: string) => void) {
    this.#child = fork(workerPath("models"), [JSON.stringify(launch)], {
      // Ctrl-C reaches the command alone, which still needs its models to drain.
      detached: true,
      execArgv: ["--expose-gc"],
      env: { ...process.env, TOKENIZERS_PARALLELISM: "false" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    const die = (error: Error) => this.#waiter?.reject((this.#death ??= error));
    this.#child
      .on("error", die)
      .on("exit", (code, signal) => die(new Error(`Its process ended with ${signal ?? code}.`)))
      .on("message", (report: Report) => {
        if (report.type === "progress") onProgress(report.message);
        else if (report.type === "failed") this.#waiter?.reject(new Error(report.reason));
        else this.#waiter?.resolve(report);
      });
    this.ready = this.#next<"ready">().then(({ manifest }) => manifest);
  }

  /** One batch at a time. */
  async run(inputs: readonly Input[]): Promise<Float32Array[]> {
    const reply = this.#next<"outputs">();
    this.#child.send(inputs, () => {});
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), BATCH_TIMEOUT_MS);
    return (await reply.finally(() => clearTimeout(timer))).outputs;
  }

  stop(): void {
    this.#child.kill();
  }

  #next<Type extends Report["type"]>() {
    return new Promise<Report>((resolve, reject) => {
      this.#waiter = { resolve, reject };
      if (this.#death) reject(this.#death);
    }) as Promise<Extract<Report, { type: Type }>>;
  }
}
