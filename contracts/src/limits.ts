export const LIMITS = {
  /** Under the 1 MiB that NATS allows by default, with room for headers and a run's summary. */
  messageBytes: 1_000_000,
  questionChars: 4_000,
  /** Lists and objects, one inside another, in any JSON that is read. */
  jsonDepth: 64,
  claimChars: 1_500,
  quoteChars: 1_500,
  reasonChars: 500,
  /** What a run keeps unless the policy says otherwise, and the most that a policy may say. */
  usualFindings: 12,
  mostFindings: 200,
  quotesPerFinding: 3,
  gapsPerRun: 50,
  conflictsPerRun: 5,
  stepsAtOnce: 4,
  stepsPerRun: 8,
  nameChars: 1_024,
  fileBytes: 32 * 1024 * 1024,
  chunkBytes: 512 * 1024,
  filesPerSet: 200,
  setsPerRun: 1_000,
  rowsPerFile: 50_000,
  /** Text can outgrow its file, when it is compressed or each row repeats the headers. */
  textChars: 40_000_000,
  scannedPagesPerFile: 1_000,
  imagePixels: 50_000_000,
  /** Without finishing a page, in formats that have pages. */
  readingSeconds: 60,
  readingBytes: 1024 * 1024 * 1024,
} as const;

/** Of a check of whole texts. A claim is read with all the documents that its text names. */
export const TEXT_LIMITS = {
  texts: 100,
  chars: 100_000,
  sources: 100,
  documents: 8,
  idChars: 200,
} as const;
