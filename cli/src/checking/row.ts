import type { CheckedClaim, ClaimToCheck } from "#contracts";

/** A claim as a file gives it. */
export interface Row extends Omit<ClaimToCheck, "id"> {
  readonly id: string | number;
  readonly line?: number | undefined;
  /** Its verdict, when that is plain before any service sees it. */
  readonly settled?: Pick<CheckedClaim, "verdict" | "reason"> | undefined;
}
