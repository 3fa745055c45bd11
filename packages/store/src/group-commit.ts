import type {
  AnyClientBulkWriteModel,
  ClientBulkWriteResult,
  Document,
  MongoClient,
  WriteConcernSettings,
} from "mongodb";
import { batched, messageOf, outage } from "#runtime";
import { loadDriver } from "./driver.ts";

const DUPLICATE_KEY = 11000;

export type Write = AnyClientBulkWriteModel<Document & { _id: string }> & { namespace: string };

/** Resolves once the write is journaled: true if it applied, false if its condition failed. */
export type Commit = (write: Write) => Promise<boolean>;

export const storeOutage = (error: unknown) =>
  outage(`MongoDB is unavailable: ${messageOf(error)}`, error);

/** Waits for an operation, until the store's deadline. */
export type Wait = <Answer>(pending: Promise<Answer>) => Promise<Answer>;

export const orOutage = <Answer>(pending: Promise<Answer>): Promise<Answer> =>
  pending.catch((error: unknown) => Promise.reject(storeOutage(error)));

/** One flush of the journal serves every write that queued during the one before. */
export function groupCommit(
  client: MongoClient,
  writeConcern: WriteConcernSettings,
  wait: Wait,
): Commit {
  return batched<Write, boolean>(async (writes) => {
    try {
      const writing = client.bulkWrite<Record<string, Document & { _id: string }>>(writes, {
        ordered: false,
        verboseResults: true,
        writeConcern,
      });
      const result = await wait(writing);
      return writes.map((_, index) => applied(result, index) ?? unanswered());
    } catch (error) {
      const { MongoClientBulkWriteError } = await loadDriver();
      if (!(error instanceof MongoClientBulkWriteError)) throw storeOutage(error);
      if (error.cause || error.writeConcernErrors.length > 0) throw storeOutage(error);
      return writes.map((_, index) => {
        const failure = error.writeErrors.get(index);
        if (!failure) return applied(error.partialResult, index) ?? unanswered();
        if (failure.code === DUPLICATE_KEY) return false;
        return new Error(`MongoDB rejected a write with code ${failure.code}.`);
      });
    }
  });
}

const unanswered = () => storeOutage("a write was not answered");

function applied(result: ClientBulkWriteResult | undefined, index: number): boolean | undefined {
  if (result?.insertResults?.has(index)) return true;
  const update = result?.updateResults?.get(index);
  if (update) return update.matchedCount > 0 || update.didUpsert;
  const removal = result?.deleteResults?.get(index);
  return removal && removal.deletedCount > 0;
}
