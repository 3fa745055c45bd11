/** One version of a model on the hub: its commit, and the SHA-256 of its `model.safetensors`. */
export interface Pin {
  readonly revision: string;
  readonly sha256: string;
}

/**
 * Thresholds were fitted to these very weights. A model that is on disk is not fetched again, so
 * raise `PREPARATION_VERSION` with any change to a pin.
 */
export const PINS: Readonly<Record<string, Pin>> = {
  "ibm-granite/granite-embedding-97m-multilingual-r2": {
    revision: "d0638e6c9b1f30388df3fd3187951b547c422883",
    sha256: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
  },
  "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": {
    revision: "1427fd652930e4ba29e8149678df786c240d8825",
    sha256: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
  },
  "deepset/tinyroberta-squad2": {
    revision: "12b287c9df677e28b07f0a023850dba68c997dbf",
    sha256: "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
  },
  "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": {
    revision: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    sha256: "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
  },
  "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": {
    revision: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    sha256: "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
  },
  "MoritzLaurer/deberta-v3-large-zeroshot-v2.0": {
    revision: "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2",
    sha256: "2031ec34340911b2cecf4f95f5e24db91b2a5d7ea0fa1e704e9cd6d61585e477",
  },
};
