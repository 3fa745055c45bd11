// The messages that the exported client's declarations spell out, each under its public name.
import type { z } from "zod";
import * as contracts from "#contracts";

export const REQUESTS = {
  Access: contracts.Access,
  ResearchRequest: contracts.ResearchRequest,
  CheckRequest: contracts.CheckRequest,
  TextsRequest: contracts.TextsRequest,
  BatchRequest: contracts.BatchRequest,
  ReportRequest: contracts.ReportRequest,
  RerunRequest: contracts.Rerun.body,
  WatchRequest: contracts.AddWatch.body,
  Decision: contracts.DecideAnswer.body,
};

export const REPLIES = {
  Result: contracts.Result,
  BatchRow: contracts.BatchRow,
  DiffRow: contracts.DiffRow,
  FeedEntry: contracts.FeedEntry,
  ApprovedAnswer: contracts.ApprovedAnswer,
  Finding: contracts.Finding,
  CheckedClaim: contracts.CheckedClaim,
  CheckedText: contracts.CheckedText,
  Evidence: contracts.Evidence,
  RunSummary: contracts.RunSummary,
  TraceEntry: contracts.TraceEntry,
  FileReport: contracts.FileReport,
  AddedFile: contracts.AddedFile,
  ErasedUser: contracts.EraseUser.reply,
  PurgedDocument: contracts.PurgeDocument.reply,
  Progress: contracts.Progress.body,
  Draft: contracts.Draft.body,
  Alert: contracts.Alert.body,
  Paused: contracts.Paused.body,
  ErrorCode: contracts.ErrorCode,
};

/** Callers reach these through `RunEvent`, so their names are not promised. */
export const UNEXPORTED = new Set(["Progress", "Draft", "Alert", "Paused"]);

export type Access = z.input<typeof REQUESTS.Access>;
export type ResearchRequest = z.input<typeof REQUESTS.ResearchRequest>;
export type CheckRequest = z.input<typeof REQUESTS.CheckRequest>;
export type TextsRequest = z.input<typeof REQUESTS.TextsRequest>;
export type BatchRequest = z.input<typeof REQUESTS.BatchRequest>;
export type { AddedFile, BatchRow, FileReport, Result, RunSummary, TraceEntry } from "#contracts";
export type ReportRequest = z.input<typeof REQUESTS.ReportRequest>;
export type RerunRequest = z.input<typeof REQUESTS.RerunRequest>;
export type WatchRequest = z.input<typeof REQUESTS.WatchRequest>;
export type Decision = z.input<typeof REQUESTS.Decision>;
export type { ApprovedAnswer, DiffRow, FeedEntry } from "#contracts";
export type ErasedUser = z.output<typeof REPLIES.ErasedUser>;
export type PurgedDocument = z.output<typeof REPLIES.PurgedDocument>;
export type Progress = z.output<typeof REPLIES.Progress>;
export type Draft = z.output<typeof REPLIES.Draft>;
export type Alert = z.output<typeof REPLIES.Alert>;
export type Paused = z.output<typeof REPLIES.Paused>;
