/** Together these keep every message under the 1 MiB that NATS allows by default. */
export const LIMITS = {
  questionChars: 4_000,
  /** Lists and objects, one inside another, in any JSON that is read. */
  jsonDepth: 64,
  claimChars: 1_500,
  quoteChars: 1_500,
  reasonChars: 500,
  findingsPerRun: 12,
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
