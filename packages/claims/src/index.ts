export { withFaults } from "./faults.ts";
export type { Target } from "./markdown.ts";
export { isRemark } from "./remarks.ts";
export { claimsOfReport, type ReportClaim } from "./report.ts";
export { claimsOfText, type TextClaim } from "./texts.ts";
