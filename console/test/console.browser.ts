// One analyst's visit, in order: each step goes on from the page that the last one left.
import "./steps/first-visit.ts";
import "./steps/checklist.ts";
import "./steps/runs.ts";
import "./steps/memory.ts";
import "./steps/documents.ts";
import "./steps/report.ts";
import "./steps/released.ts";
import "./steps/phone.ts";
