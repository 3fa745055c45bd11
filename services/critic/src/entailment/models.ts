import { LocalModel, ModelUnavailable, type LocalModelSettings } from "#local-models";

/** What models make of a premise and a claim. */
export interface Opinion {
  /** The log odds that the premise entails the claim. */
  readonly support: number;
  /** The probability that it contradicts the claim. */
  readonly contradiction: number;
}

/** Passing a contradicted claim is the worse error, so its odds count e⁴ times against a claim. */
const CONTRADICTION_WEIGHT = 4;
/** No second opinion would lift a claim from here to a pass. */
const HOPELESS = -7;

/** Logs are for operators, and a command shows none. Whoever waits for a download must see it. */
const showProgress = (message: string) => void process.stderr.write(`${message}\n`);

/** A source could otherwise end the premise early, and write the claim that the model sees. */
const withoutMarkers = (text: string) =>
  text.toWellFormed().replace(/\[(?:CLS|SEP|PAD|MASK|UNK)\]|<\/?s>/g, " ");

/** A multilingual model, and an English one that reads English with it. They err differently. */
export class EntailmentModels {
  readonly #multilingual: LocalModel;
  readonly #english: LocalModel;

  constructor({ entailment, englishEntailment }: LocalModelSettings) {
    // One copy of each keeps two cores busy, and the critic under 1.5 GB.
    const open = (source: typeof entailment) =>
      new LocalModel({ source, task: "classification" }, showProgress, 1);
    this.#multilingual = open(entailment);
    this.#english =
      englishEntailment.name === entailment.name ? this.#multilingual : open(englishEntailment);
  }

  get version(): string {
    return `${this.#multilingual.fingerprint} ${this.#english.fingerprint}`;
  }

  /** Whether `askBest` would download nothing. */
  isOnDisk(english: boolean): boolean {
    return (english ? this.#english : this.#multilingual).isOnDisk;
  }

  /** The opinion of the one model that is best in the language. */
  askBest(premise: string, claim: string, english: boolean): Promise<Opinion> {
    return this.#ask(english ? this.#english : this.#multilingual, premise, claim);
  }

  /** The mean opinion of every model that reads the language. */
  async askAll(premise: string, claim: string, english: boolean): Promise<Opinion> {
    const twice = english && this.#english !== this.#multilingual;
    // Both load at once. If this one fails, asking it says why.
    if (twice) this.#multilingual.load().catch(() => {});
    const first = await this.askBest(premise, claim, english);
    if (!twice || first.support < HOPELESS) return first;
    const second = await this.#ask(this.#multilingual, premise, claim);
    return {
      support: (first.support + second.support) / 2,
      contradiction: (first.contradiction + second.contradiction) / 2,
    };
  }

  async #ask(model: LocalModel, premise: string, claim: string): Promise<Opinion> {
    const { labels = [] } = await model.load();
    const [logits] = await model.run([[withoutMarkers(premise), withoutMarkers(claim)]]);
    const odds = (label: RegExp) =>
      Math.exp(logits?.[labels.findIndex((one) => label.test(one))] ?? NaN);
    const [yes, neither, no] = [odds(/^entail/i), odds(/^neutral/i), odds(/^contradict/i)];
    if (!Number.isFinite(yes + neither + no)) {
      throw new ModelUnavailable(
        `The model ${model.name} does not score the labels entailment, neutral and contradiction.`,
      );
    }
    return {
      support: Math.log(yes / (neither + no * Math.exp(CONTRADICTION_WEIGHT))),
      contradiction: no / (yes + neither + no),
    };
  }

  stop(): void {
    this.#multilingual.stop();
    this.#english.stop();
  }
}
