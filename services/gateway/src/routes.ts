import { z } from "zod";
import * as api from "#contracts";
import { Bearer, mayActAs } from "./access.ts";
import { questionsIn } from "./checklists.ts";
import {
  addDocuments,
  downloadOriginal,
  FileName,
  rereadDocuments,
  uploadFile,
} from "./documents.ts";
import { Refusal } from "./problems.ts";
import { downloadPrinted } from "./printed.ts";
import { forward, operation, route, type Route, type Visit } from "./route.ts";
import { search, SearchRequest } from "./search.ts";
import { followRun, followTenant } from "./streams.ts";
import { downloadWorkbook } from "./workbooks.ts";

const CHECKLIST_BYTES = 2 * 2 ** 20;

const startsRun = { creates: true, startsRun: true, namesUnknownFields: true };
const signed = { userField: "by" };

const whoAmI = operation({
  name: "me",
  honoursLimits: true,
  summary: "Whom the token stands for.",
  input: z.object({}),
  reply: Bearer,
  answer: (_, { bearer }) => bearer,
});

const cancel = forward(api.CancelRun, {
  name: "cancelRun",
  async permit({ id }, { client, bearer }) {
    if (mayActAs(bearer.role, "reviewer")) return;
    if ((await client.call(api.GetRun, { id })).user === bearer.user) return;
    throw new Refusal("forbidden", "An asker may cancel only their own runs.");
  },
});

const ownMemory = {
  async permit({ id }: { id: string }, { client, bearer: { role, user } }: Visit) {
    if (mayActAs(role, "reviewer")) return;
    if ((await client.call(api.GetMemory, { id, user })).scope === "user") return;
    throw new Refusal("forbidden", "Changing a shared memory needs the role reviewer.");
  },
};

const shareMemory = operation({
  name: "memoryShare",
  summary: "Keep a person's own words, for every user of the tenant.",
  input: api.AddMemory.body.omit({ user: true }),
  reply: api.AddMemory.reply,
  answer: (memory, { client }) => client.call(api.AddMemory, memory),
});

const stats = forward(api.GetStats, {
  summary: "Service levels of the tenant's finished runs, dearest group first.",
  permit({ by }) {
    if (by === "tenant") throw new Refusal("forbidden", "A token sees only its own tenant.");
  },
});

const eraseUser = operation({
  name: "eraseUser",
  summary: api.EraseUser.summary,
  // A field called `user` is always the token's own.
  input: api.EraseUser.body.omit({ user: true }).extend({ name: api.Name }),
  reply: api.EraseUser.reply,
  answer: ({ name: user, withRuns }, { client }) => client.eraseUser({ user, withRuns }),
});

const purgeDocument = operation({
  name: "purgeDocument",
  summary: api.PurgeDocument.summary,
  input: api.PurgeDocument.body,
  creates: true,
  reply: api.PurgeDocument.reply,
  answer: (request, { client }) => client.purgeDocument(request),
});

const searchDocuments = operation({
  name: "search",
  honoursLimits: true,
  summary: api.SearchDocuments.summary,
  input: SearchRequest,
  reply: api.SearchDocuments.reply,
  answer: (request, { client }) => search(client, request),
});

const checkTexts = operation({
  name: "checkTexts",
  honoursLimits: true,
  summary: "Check whole texts against their sources, and wait for the result.",
  input: api.TextsRequest,
  creates: true,
  namesUnknownFields: true,
  reply: api.Result,
  answer: (request, { client }) => client.checkTexts(request),
});

const readChecklist = operation({
  name: "readChecklist",
  honoursLimits: true,
  summary:
    "The questions in a text, CSV, XLSX, DOCX or JSON Lines file. Nothing is stored or asked.",
  input: z.object({ name: FileName.describe("Its extension names the format") }),
  maxFileBytes: CHECKLIST_BYTES,
  reply: z.object({
    questions: z.array(
      api.Row.pick({ question: true, ref: true, answerType: true, choices: true }),
    ),
  }),
  answer: ({ name }, { file, signal }) => questionsIn(file, name, signal),
});

/** The whole API, with the least role that may use each route. */
export const ROUTES: readonly Route[] = [
  route("reader", "GET", "/me", whoAmI),
  route("reader", "GET", "/mode", forward(api.GetMode)),
  route("reader", "GET", "/check-mode", forward(api.GetCheckMode)),

  route("asker", "POST", "/runs", forward(api.Submit, startsRun)),
  route("asker", "POST", "/checks", forward(api.SubmitCheck, startsRun)),
  route("asker", "POST", "/check-texts", checkTexts),
  route("asker", "POST", "/reports", forward(api.SubmitReport, startsRun)),
  route("asker", "POST", "/batches", forward(api.SubmitBatch, startsRun)),
  route("asker", "POST", "/batches/{id}/parts", forward(api.AddBatchPart)),
  route("reader", "GET", "/batches/{id}/rows", forward(api.ListBatchRows)),
  route("reader", "GET", "/batches/{id}/workbook", downloadWorkbook),
  route("reader", "GET", "/runs", forward(api.ListRuns, { name: "listRuns" })),
  route("reader", "GET", "/runs/{id}", forward(api.GetRun, { name: "getRun" })),
  route("reader", "GET", "/runs/{id}/result", forward(api.GetResult, { name: "getResult" })),
  route("reader", "GET", "/runs/{id}/export", downloadPrinted),
  route("reader", "GET", "/runs/{id}/trace", forward(api.GetTrace, { name: "getTrace" })),
  route("reader", "GET", "/runs/{id}/events", followRun),
  route("asker", "POST", "/runs/{id}/cancel", cancel),
  route("asker", "POST", "/runs/{of}/rerun", forward(api.Rerun, startsRun)),
  route("reader", "GET", "/runs/{id}/diff", forward(api.GetDiff)),
  route("reviewer", "PUT", "/watches/{id}", forward(api.AddWatch)),
  route("reader", "GET", "/watches", forward(api.ListWatches)),
  route("reviewer", "DELETE", "/watches/{id}", forward(api.RemoveWatch)),
  route("reader", "GET", "/feed", forward(api.ReadFeed)),
  route("reader", "GET", "/events", followTenant),
  route("asker", "POST", "/checklists", readChecklist),

  route("asker", "POST", "/files", uploadFile),
  route("asker", "POST", "/documents", addDocuments),
  route("asker", "POST", "/documents/reread", rereadDocuments),
  route("reader", "GET", "/documents/queue", forward(api.GetReadingQueue)),
  route("reader", "GET", "/documents/original", downloadOriginal),
  route("asker", "POST", "/documents/missing", forward(api.FindMissingDocuments)),
  route("asker", "DELETE", "/documents", forward(api.RemoveDocument)),
  route("reader", "GET", "/documents", forward(api.ListDocuments)),
  route("reader", "GET", "/documents/text", forward(api.ShowDocument)),
  route("reader", "GET", "/documents/split", forward(api.SplitDocuments)),
  route("reader", "POST", "/documents/boxes", forward(api.GetBoxes)),
  route("reader", "POST", "/documents/standing", forward(api.GetStanding)),
  route("reader", "POST", "/documents/renew", forward(api.RenewSets)),
  route("reader", "GET", "/collections/{collection}", forward(api.ResolveCollection)),
  route("reader", "POST", "/search", searchDocuments),

  route("reader", "GET", "/memories", forward(api.ListMemories)),
  route("reader", "GET", "/memories/search", forward(api.SearchMemory)),
  route("reader", "GET", "/memories/{id}", forward(api.GetMemory)),
  route("asker", "POST", "/memories", forward(api.AddMemory)),
  route("asker", "PUT", "/memories/{id}", forward(api.CorrectMemory, ownMemory)),
  route("asker", "DELETE", "/memories/{id}", forward(api.ForgetMemory, ownMemory)),
  route("reviewer", "POST", "/shared-memories", shareMemory),
  route("operator", "GET", "/admin/memories", forward(api.ExportMemories, { name: "allMemories" })),
  route("operator", "POST", "/memories/{id}/review", forward(api.ReviewMemory, signed)),

  route("reviewer", "GET", "/reviews", forward(api.ListReviews)),
  route("reviewer", "GET", "/reviews/{id}", forward(api.GetReview)),
  route("reviewer", "POST", "/reviews/{id}/approve", forward(api.Approve, signed)),
  route("reviewer", "POST", "/reviews/{id}/reject", forward(api.Reject, signed)),
  route("reviewer", "POST", "/runs/{id}/overrule", forward(api.Overrule, signed)),
  route("reviewer", "POST", "/runs/{id}/decision", forward(api.DecideAnswer, signed)),
  route("reader", "GET", "/answers", forward(api.ListAnswers)),
  route("reviewer", "POST", "/answers", forward(api.ImportAnswers, signed)),
  route("reviewer", "DELETE", "/answers/{id}", forward(api.WithdrawAnswer)),

  route("reader", "GET", "/budget", forward(api.GetBudget)),
  route("operator", "PUT", "/budget", forward(api.SetBudget)),
  route("operator", "DELETE", "/users/{name}", eraseUser),
  route("operator", "POST", "/documents/purge", purgeDocument),
  route("operator", "GET", "/stats", stats),
  route("operator", "GET", "/breakers", forward(api.ListBreakers)),
  route("operator", "GET", "/dead-letters", forward(api.ListDeadLetters)),
  route("operator", "POST", "/dead-letters/{id}/replay", forward(api.ReplayDeadLetter)),
  route("operator", "DELETE", "/dead-letters/{id}", forward(api.DismissDeadLetter)),
];
