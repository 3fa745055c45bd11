// The routes for documents that do more than hand their input to the bus.
import { z } from "zod";
import { awaitReading, type Client } from "#client";
import {
  AddDocuments,
  GetOriginal,
  LIMITS,
  NewFile,
  RereadDocuments,
  type BodyOf,
} from "#contracts";
import { LIBRARY_TIMEOUT_MS, operation } from "./route.ts";

export const FileName = z.string().min(1).max(LIMITS.nameChars);

export const uploadFile = operation({
  name: "uploadFile",
  honoursLimits: true,
  summary: "Read one file into the tenant's library. The body is its bytes.",
  input: AddDocuments.body
    .pick({ collection: true, unlisted: true, unlessAmbiguous: true, user: true, id: true })
    .extend({
      name: FileName.describe("The source that citations show. Its extension names the format"),
      origin: FileName.optional().describe("What identifies the file. The default is its name"),
      replaces: NewFile.shape.replaces,
    }),
  maxFileBytes: LIMITS.fileBytes,
  creates: true,
  reply: AddDocuments.reply,
  async answer({ name, origin = name, replaces, ...options }, { client, file: bytes }) {
    const { sets, reports } = await client.addDocuments(
      [{ name, origin, replaces, bytes }],
      options,
    );
    return { set: sets[0], files: reports };
  },
});

export const addDocuments = operation({
  name: "documentsAdd",
  honoursLimits: true,
  summary: AddDocuments.summary,
  input: AddDocuments.body,
  creates: true,
  reply: AddDocuments.reply,
  answer: (request, { client, signal }) => awaitReading(client, AddDocuments, request, signal),
});

export const rereadDocuments = operation({
  name: "documentsReread",
  honoursLimits: true,
  summary: RereadDocuments.summary,
  input: RereadDocuments.body,
  reply: RereadDocuments.reply,
  answer: (request, { client, signal }) => awaitReading(client, RereadDocuments, request, signal),
});

export const downloadOriginal = operation({
  name: "documentsOriginal",
  honoursLimits: true,
  summary: "The bytes of a file as it is now, or of the file that a snapshot was read from.",
  input: GetOriginal.body.omit({ cursor: true }),
  download: (which, { client }) => originalOf(client, which),
});

export async function originalOf(client: Client, which: BodyOf<typeof GetOriginal>) {
  const chunkAt = (cursor?: string) =>
    client.call(GetOriginal, { ...which, cursor }, LIBRARY_TIMEOUT_MS);
  const first = await chunkAt();
  async function* chunks() {
    for (let chunk = first; ; chunk = await chunkAt(chunk.next)) {
      yield Buffer.from(chunk.base64, "base64");
      if (chunk.next === undefined) return;
    }
  }
  return { name: first.name, bytes: first.bytes, chunks: chunks() };
}
