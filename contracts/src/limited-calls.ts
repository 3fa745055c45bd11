// The calls whose handlers hold a caller to its limits. The bus refuses a limited caller any other,
// so a new call is closed until its handler has been taught the limits and it is listed here.
import { AddBatchPart, ListBatchRows, SubmitBatch } from "./batches.ts";
import { GetBudget } from "./budgets.ts";
import { GetCheckMode, SubmitCheck } from "./checks.ts";
import { DecideAnswer, ListAnswers } from "./decisions.ts";
import {
  AddDocuments,
  ConfineScope,
  DescribeScope,
  FindMissingDocuments,
  GetOriginal,
  GetReadingQueue,
  GetStanding,
  ListDocuments,
  RemoveDocument,
  RenewSets,
  RereadDocuments,
  ResolveCollection,
  ShowDocument,
  SplitDocuments,
  UploadChunk,
} from "./documents.ts";
import { ReadFeed } from "./feed.ts";
import { GetResult } from "./large-results.ts";
import {
  AddMemory,
  CorrectMemory,
  ForgetMemory,
  GetBriefing,
  GetMemory,
  ListMemories,
  SearchMemory,
} from "./memories.ts";
import {
  Approve,
  GetReview,
  GetStats,
  GetTrace,
  ListReviews,
  Overrule,
  Reject,
} from "./oversight.ts";
import { GetBoxes, SearchDocuments } from "./passages.ts";
import { SubmitReport } from "./reports.ts";
import { AddWatch, GetDiff, ListWatches, RemoveWatch, Rerun } from "./reruns.ts";
import { CancelRun, GetMode, GetRun, ListRuns, Submit } from "./runs.ts";
import { SubmitTexts } from "./texts.ts";

const SHOW_NO_TEXT = [AddBatchPart, GetBudget, GetCheckMode, GetMode, UploadChunk];
const START_RUNS = [Rerun, Submit, SubmitBatch, SubmitCheck, SubmitReport, SubmitTexts];
const READ_RUNS = [
  GetDiff,
  GetResult,
  GetRun,
  GetStats,
  GetTrace,
  ListBatchRows,
  ListRuns,
  ReadFeed,
];
const CHANGE_RUNS = [AddWatch, CancelRun, ListWatches, RemoveWatch];
const REVIEW = [Approve, DecideAnswer, GetReview, ListAnswers, ListReviews, Overrule, Reject];
const CHANGE_DOCUMENTS = [AddDocuments, FindMissingDocuments, RemoveDocument, RereadDocuments];
const READ_DOCUMENTS = [
  GetBoxes,
  GetOriginal,
  GetReadingQueue,
  GetStanding,
  ListDocuments,
  SearchDocuments,
  ShowDocument,
];
const SETS = [ConfineScope, DescribeScope, RenewSets, ResolveCollection, SplitDocuments];
const MEMORY = [
  AddMemory,
  CorrectMemory,
  ForgetMemory,
  GetBriefing,
  GetMemory,
  ListMemories,
  SearchMemory,
];

const PATHS = new Set(
  [
    SHOW_NO_TEXT,
    START_RUNS,
    READ_RUNS,
    CHANGE_RUNS,
    REVIEW,
    CHANGE_DOCUMENTS,
    READ_DOCUMENTS,
    SETS,
    MEMORY,
  ]
    .flat()
    .map(({ path }) => path),
);

export const honoursLimits = ({ path }: { path: string }) => PATHS.has(path);
