import { access, constants, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { invalid } from "#runtime";
import { causeOf } from "./documents.ts";

const cannotWrite = (path: string) => (error: unknown) => {
  throw invalid(`Cannot write ${path}: ${causeOf(error)}.`);
};

export const writeOutput = (path: string, content: string | Uint8Array) =>
  writeFile(path, content).catch(cannotWrite(path));

const identityOf = (path: string) =>
  stat(path).then(
    ({ dev, ino }) => `${dev}:${ino}`,
    () => resolve(path),
  );

/** Before anything is asked, since the answers would otherwise be paid for and have nowhere to go. */
export async function checkOutput(path: string, ...others: (string | undefined)[]): Promise<void> {
  for (const other of others) {
    if (other !== undefined && (await identityOf(other)) === (await identityOf(path)))
      throw invalid(`Writing ${path} would write over ${other}. Name a new file.`);
  }
  await access(dirname(path), constants.W_OK).catch(cannotWrite(path));
}
