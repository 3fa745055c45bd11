import { fork, type ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import type { Completion, LocalPrompt } from "#contracts";
import { invalid, outage, whenAborted, workerPath } from "#runtime";
import { answerModelDownload, answerModelVersion } from "./files.ts";
import type { Order, Report } from "./protocol.ts";
import { DEFAULT_ANSWER_MODEL, type AnswerModelSettings } from "./settings.ts";

/** A batch's rows then fail at once, and do not each try a damaged file again. */
const FAILURE_KEPT_MS = 10_000;
/** A cancelled prompt ends within a few seconds. This is for a process that has hung. */
const CANCEL_MS = 60_000;

function isInstalled(): boolean {
  try {
    return Boolean(import.meta.resolve("node-llama-cpp"));
  } catch {
    return false;
  }
}

/** Local mode's language model, in a process of its own, since native code can crash. */
export class LanguageModel {
  readonly name: string;
  readonly #settings: AnswerModelSettings;
  readonly #onProgress: (message: string) => void;
  #child: ChildProcess | undefined;
  #loading: Promise<void> | undefined;
  #onReport: (report: Report | Error) => void = () => {};

  constructor(settings: AnswerModelSettings, onProgress: (message: string) => void) {
    this.name = settings.name;
    this.#settings = settings;
    this.#onProgress = onProgress;
  }

  get version(): string {
    return answerModelVersion(this.#settings);
  }

  get download(): string | undefined {
    return answerModelDownload(this.#settings);
  }

  /** What is known to be wrong without loading anything. */
  get problem(): string | undefined {
    const { enabled, origin } = this.#settings;
    if (!enabled) return "Local mode needs local models, which are off (COTEJO_LOCAL_MODELS=off).";
    if (origin && "path" in origin && !this.#child && !existsSync(origin.path))
      return `COTEJO_ANSWER_MODEL names ${origin.path}, and there is no such file.`;
    if (isInstalled()) return undefined;
    return "Local mode needs one more package. Install it beside Cotejo: npm install node-llama-cpp@~3.21.1";
  }

  /** Downloads the model if need be. A failure is `invalid`, with its cause. */
  load(): Promise<void> {
    return (this.#loading ??= this.#start().catch((error: unknown) => {
      this.#kill();
      setTimeout(() => (this.#loading = undefined), FAILURE_KEPT_MS).unref();
      throw error;
    }));
  }

  /** One at a time. If the process dies, that is an outage, and the next call starts another. */
  async complete(prompt: LocalPrompt, signal: AbortSignal): Promise<Completion> {
    await this.load();
    const order = (what: Order) => this.#child?.send(what, () => {});
    const reply = this.#next();
    order({ prompt });
    let hung: NodeJS.Timeout | undefined;
    const stopListening = whenAborted(signal, () => {
      order("cancel");
      hung = setTimeout(() => this.unload(), CANCEL_MS);
    });
    const report = await reply;
    stopListening();
    clearTimeout(hung);
    if (report instanceof Error) throw outage(`The model ${this.name} stopped. ${report.message}`);
    if (report.type === "completed") return report.completion;
    throw this.#failure(report);
  }

  /** Frees its memory, and with it the last prompts. */
  unload(): void {
    this.#kill();
    this.#loading = undefined;
  }

  #kill(): void {
    this.#child?.removeAllListeners("exit").kill("SIGKILL");
    this.#child = undefined;
    this.#onReport(new Error("It was unloaded."));
  }

  async #start(): Promise<void> {
    const { problem } = this;
    if (problem) throw invalid(problem);
    const ready = this.#next();
    let isReady = false;
    const die = (error: Error) => {
      this.#onReport(error);
      if (isReady) this.unload();
    };
    this.#child = fork(workerPath("language"), [JSON.stringify(this.#settings)], {
      detached: true,
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    })
      .on("error", die)
      .on("exit", (code, signal) => die(new Error(`Its process ended with ${signal ?? code}.`)))
      .on("message", (report: Report) =>
        report.type === "progress" ? this.#onProgress(report.message) : this.#onReport(report),
      );
    const report = await ready;
    isReady = !(report instanceof Error) && report.type === "ready";
    if (!isReady) throw this.#failure(report);
  }

  #next(): Promise<Report | Error> {
    return new Promise((resolve) => (this.#onReport = resolve));
  }

  #failure(report: Report | Error) {
    const reason = report instanceof Error ? report.message : "reason" in report && report.reason;
    const hint =
      !this.#settings.origin && this.download
        ? ` To make it from its maker's safetensors (5 GB), set COTEJO_ANSWER_MODEL=${DEFAULT_ANSWER_MODEL.weights}, or in a clone run \`npm run model:build\`.`
        : "";
    return invalid(`The answer model ${this.name} cannot be used. ${reason || ""}${hint}`);
  }
}
