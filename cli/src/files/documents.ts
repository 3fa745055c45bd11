import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { TOO_BIG, type LocalFile } from "#client";
import { formatOf, isHidden, LIMITS, unknownFormat } from "#contracts";
import { clip, invalid, messageOf, systemCodeOf } from "#runtime";
import { isIgnored, rulesAbove, withRulesOf, type Rules } from "./gitignore.ts";

export interface ListedFile {
  /** Its path below the folder that was given. */
  readonly name: string;
  readonly origin: string;
  readonly unread?: string;
  readonly replaces?: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EACCES: "permission is denied",
  ELOOP: "it is a link that leads to itself",
  EISDIR: "it is a folder",
};

export const causeOf = (error: unknown) => CAUSES[String(systemCodeOf(error))] ?? messageOf(error);

export const cannotRead =
  (path: string) =>
  (error: unknown): never => {
    throw invalid(`Cannot read ${path}: ${causeOf(error)}.`);
  };

const unreadable = (error: unknown) =>
  clip(`It cannot be opened: ${causeOf(error)}.`, LIMITS.reasonChars);

/**
 * Every file at or below the paths, except those in a folder that are hidden or that a .gitignore
 * file names. A path that is missing is an error.
 */
export async function listDocuments(paths: readonly string[]): Promise<ListedFile[]> {
  const files = new Map<string, ListedFile>();
  const folders = new Set<string>();

  function list(origin: string, name: string, unread?: string): void {
    if (files.has(origin)) return;
    if (origin.length > LIMITS.nameChars) {
      unread = `Its path is over ${LIMITS.nameChars} characters. Move it to a shorter one.`;
    }
    const labels = { name: clip(name, LIMITS.nameChars), origin: clip(origin, LIMITS.nameChars) };
    files.set(origin, { ...labels, ...(unread && { unread }) });
  }

  async function visit(origin: string, name: string, outer: Rules): Promise<void> {
    try {
      const entry = await stat(origin);
      if (isIgnored(outer, origin, entry.isDirectory())) return;
      if (entry.isFile()) {
        const tooBig = entry.size > LIMITS.fileBytes ? TOO_BIG : undefined;
        list(origin, name || basename(origin), formatOf(origin) ? tooBig : unknownFormat(origin));
      } else if (entry.isDirectory()) {
        // A link may lead back to a folder that was read already.
        const real = await realpath(origin);
        if (folders.has(real)) return;
        folders.add(real);
        const rules = await withRulesOf(origin, name ? outer : await rulesAbove(origin));
        for (const child of (await readdir(origin)).sort()) {
          if (!isHidden(child)) await visit(join(origin, child), join(name, child), rules);
        }
      } else if (!name) throw new Error("it is neither a file nor a folder");
    } catch (error) {
      if (!name) throw invalid(`Cannot read ${origin}: ${causeOf(error)}.`);
      if (!isIgnored(outer, origin, false)) list(origin, name, unreadable(error));
    }
  }

  for (const path of paths) {
    if (!path.trim()) throw invalid("A path to documents is needed, but it is empty.");
    await visit(resolve(path), "", []);
  }
  return [...files.values()];
}

export async function* readDocuments(files: readonly ListedFile[]): AsyncGenerator<LocalFile> {
  for (const { unread, ...labels } of files) {
    if (unread) yield { ...labels, unread };
    else {
      yield await readFile(labels.origin).then(
        (bytes) => ({ ...labels, bytes }),
        (error: unknown) => ({ ...labels, unread: unreadable(error) }),
      );
    }
  }
}
