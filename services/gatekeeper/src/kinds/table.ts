// Every kind of run. To add one, write its module and list it here.
import type { BaseRun } from "../run/run.ts";
import { check, type CheckRun } from "./check.ts";
import type { Kind } from "./kind.ts";
import { research, type ResearchRun } from "./research.ts";
import { step, type StepRun } from "./step.ts";

export type Run = ResearchRun | StepRun | CheckRun;

export const KINDS = { research, step, check } satisfies Record<Run["kind"], Kind<BaseRun, Run>>;

export const kindOf = (run: Run): Kind<Run, Run> => KINDS[run.kind];
