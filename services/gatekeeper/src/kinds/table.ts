// Every kind of run. To add one, write its module and list it here.
import type { BaseRun } from "../run/run.ts";
import { batch, type BatchRun } from "./batch.ts";
import { check, type CheckRun } from "./check.ts";
import type { Kind } from "./kind.ts";
import { report, type ReportRun } from "./report.ts";
import { research, type ResearchRun } from "./research.ts";
import { step, type StepRun } from "./step.ts";

export type Run = ResearchRun | StepRun | CheckRun | BatchRun | ReportRun;

export const KINDS = { research, step, check, batch, report } satisfies Record<
  Run["kind"],
  Kind<BaseRun>
>;

export const kindOf = (run: Run): Kind<Run> => KINDS[run.kind];
