import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { startHub, tinyEntailmentModel, tinyModel } from "../../../test/fakes/tiny-models.ts";
import { scratch } from "../../../test/support/system.ts";
import { BATCH_CHARS, batchesOf, charsOf } from "./batches.ts";
import { rowOfDistance } from "./convert/deberta.ts";
import { LocalModel, ModelUnavailable, readLocalModelSettings } from "./index.ts";

function open(name, { cache = scratch(), hub, task = "embedding" } = {}) {
  const env = { COTEJO_EMBEDDING_MODEL: name, HF_ENDPOINT: hub?.url };
  const source = readLocalModelSettings(env, cache).embedding;
  const progress = [];
  const model = new LocalModel({ source, task }, (message) => progress.push(message));
  onTestFinished(() => model.stop());
  return Object.assign(model, { progress });
}

const cosine = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

describe("a local model", () => {
  it("is downloaded once, taking up a broken download where it stopped", async () => {
    const files = tinyModel();
    const [hub, cache] = [await startHub({ "acme/tiny": files }), scratch()];
    hub.cutAt = 5_000;
    await expect(open("acme/tiny", { hub, cache }).load()).rejects.toThrow(
      /acme\/tiny is unavailable. Cannot download model.safetensors/,
    );

    const second = open("acme/tiny", { hub, cache });
    const { id } = await second.load();
    expect(hub.requests.at(-1)).toEqual({ file: "model.safetensors", range: "bytes=5000-" });
    expect(second.progress[0]).toMatch(/^Downloading acme\/tiny/);

    hub.requests.length = 0;
    await open("acme/tiny", { hub, cache }).load();
    expect(hub.requests).toEqual([]);
    // Stored vectors are keyed by this id, so it must follow the weights and not the name.
    expect((await open(scratch(files)).load()).id).toBe(id);
    expect((await open(scratch(tinyModel("BertModel", 2))).load()).id).not.toBe(id);
  });

  it("gives a text the same vector alone and in a batch, and takes any length", async () => {
    const model = open(scratch(tinyModel()));
    const texts = [["seven long years"], ["six short months ago"], [""], ["word ".repeat(5_000)]];
    const together = await model.run(texts);
    for (const [at, text] of texts.entries()) {
      expect(cosine((await model.run([text]))[0], together[at])).toBeCloseTo(1, 4);
    }
    expect(cosine(together[0], together[1])).toBeLessThan(0.9999);
  });

  it("gives DeBERTa's labels, and logits that follow word order but not the batch", async () => {
    const model = open(scratch(tinyEntailmentModel()), { task: "classification" });
    expect(model.isLoaded).toBe(false);
    expect((await model.load()).labels).toEqual(["entailment", "neutral", "contradiction"]);
    expect(model.isLoaded).toBe(true);
    const pairs = [
      ["a b c d e", "f"],
      ["e d c b a", "f"],
      ["a b c d ef", "g"],
      ["a ".repeat(900), "f"],
    ];
    const together = await model.run(pairs);
    for (const [at, pair] of pairs.entries()) {
      const [alone] = await model.run([pair]);
      expect([...alone]).toEqual([...together[at]].map((logit) => expect.closeTo(logit, 3)));
    }
    expect(together[0]).not.toEqual(together[1]);
  });

  it("runs a query ahead of background work, and fails what waits when it stops", async () => {
    const model = open(scratch(tinyModel()));
    const many = Array.from({ length: 2_000 }, () => ["word ".repeat(300)]);
    const background = model.run(many, "background").catch((error) => error);
    expect(await model.run([["query"]])).toHaveLength(1);
    model.stop();
    expect(await background).toMatchObject({ code: "unavailable" });
  });

  it.each([
    ["is not on the hub", () => "acme/none", /no public config.json/],
    ["names a missing folder", () => "./no-such-folder", /no folder .*no-such-folder/],
    [
      "is of another kind",
      () => scratch(tinyModel("BertForSequenceClassification")),
      /not a model for embedding/,
    ],
    [
      "has broken weights",
      () => scratch({ ...tinyModel(), "model.safetensors": "not weights" }),
      /not a safetensors file/,
    ],
    [
      "has an unknown design",
      () => scratch({ ...tinyModel(), "config.json": "{}" }),
      /Export it to ONNX/,
    ],
  ])("says why it cannot load when it %s", async (_, nameOf, reason) => {
    const model = open(nameOf(), { hub: await startHub({}) });
    await expect(model.load()).rejects.toThrow(reason);
    await expect(model.run([["text"]])).rejects.toBeInstanceOf(ModelUnavailable);
  });

  it("refuses weights that are not the pinned ones", async () => {
    const name = "deepset/tinyroberta-squad2";
    const model = open(name, { hub: await startHub({ [name]: tinyModel() }) });
    await expect(model.load()).rejects.toThrow(/SHA-256 is not that of revision 12b287c/);
  });

  it("pins every default model", () => {
    const { enabled: _enabled, ...sources } = readLocalModelSettings({}, "cache");
    expect(Object.values(sources).filter(({ pin }) => !pin)).toEqual([]);
  });

  it("refuses a setting that is neither a name nor a folder", () => {
    const read = (env) => () => readLocalModelSettings(env, "cache");
    expect(read({ COTEJO_RERANKING_MODEL: "a/b/c" })).toThrow(/COTEJO_RERANKING_MODEL: must be/);
    expect(read({ COTEJO_LOCAL_MODELS: "no" })).toThrow(/must be on or off/);
  });
});

it("puts each input in exactly one batch, and keeps batches small", () => {
  const inputs = fc.array(fc.nat(900).map((chars) => ["x".repeat(chars)]));
  fc.assert(
    fc.property(inputs, (all) => {
      const batches = batchesOf(all);
      expect(batches.flat().sort((a, b) => a - b)).toEqual([...all.keys()]);
      for (const batch of batches) {
        const longest = Math.max(...batch.map((index) => charsOf(all[index])));
        expect(longest * batch.length).toBeLessThanOrEqual(BATCH_CHARS);
      }
    }),
    { seed: 1 },
  );
});

it("gives each near distance a row of its own, and lets far ones share", () => {
  const rows = [-511, -128, -1, 0, 128, 129, 300, 301, 511].map((d) => rowOfDistance(d, 256, 512));
  expect(rows).toEqual([1, 128, 255, 256, 384, 385, 463, 463, 511]);
});
