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

/** The models take "140°F" and "140 °F" for two temperatures. */
const forModel = (text: string) =>
  withoutMarkers(text).replace(/(?<=\d) ?[°º] ?(?=[CF]\b)/g, " degrees ");

type Odds = Readonly<Record<string, number>>;

const oddsOfLabel = (odds: Odds, label: RegExp) =>
  Object.entries(odds).find(([name]) => label.test(name))?.[1] ?? NaN;

/**
 * A large model, which is best at telling whether a claim follows, and two small ones, which also
 * tell a contradiction: one for English, and one for any language.
 */
export class EntailmentModels {
  readonly #multilingual: LocalModel;
  readonly #english: LocalModel;
  readonly #large: LocalModel;

  constructor({ entailment, englishEntailment, largeEntailment }: LocalModelSettings) {
    // One copy of each keeps two cores busy, and the critic under 3 GB.
    const open = (source: typeof entailment) =>
      new LocalModel({ source, task: "classification" }, showProgress, 1);
    this.#multilingual = open(entailment);
    this.#english =
      englishEntailment.name === entailment.name ? this.#multilingual : open(englishEntailment);
    this.#large = open(largeEntailment);
  }

  get version(): string {
    return [this.#multilingual, this.#english, this.#large].map((one) => one.fingerprint).join(" ");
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

  /** The large model's log odds that the premise entails the claim, and the best small one's opinion. */
  async askLarge(
    premise: string,
    claim: string,
    english: boolean,
  ): Promise<Opinion & { large: number }> {
    // Converting it takes most of the memory, so no other model is converted beside it.
    if (!this.#large.isOnDisk) await this.#large.load();
    const [odds, small] = await Promise.all([
      this.oddsOf(this.#large, premise, claim),
      this.askBest(premise, claim, english),
    ]);
    const yes = oddsOfLabel(odds, /^entail/i);
    const large = Math.log(yes / (Object.values(odds).reduce((sum, one) => sum + one, 0) - yes));
    if (Number.isNaN(large)) {
      throw new ModelUnavailable(
        `The model ${this.#large.name} does not score the label entailment.`,
      );
    }
    return { ...small, large };
  }

  /** By label. The fitting script puts a cache around this. */
  protected async oddsOf(model: LocalModel, premise: string, claim: string): Promise<Odds> {
    const { labels = [] } = await model.load();
    const [logits] = await model.run([[forModel(premise), forModel(claim)]]);
    return Object.fromEntries(labels.map((label, at) => [label, Math.exp(logits?.[at] ?? NaN)]));
  }

  async #ask(model: LocalModel, premise: string, claim: string): Promise<Opinion> {
    const all = await this.oddsOf(model, premise, claim);
    const odds = (label: RegExp) => oddsOfLabel(all, label);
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
    this.#large.stop();
  }
}
