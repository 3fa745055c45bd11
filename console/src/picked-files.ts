import ignore from "ignore";
import { isHidden } from "../../contracts/src/formats.ts";

export interface Picked {
  readonly file: File;
  /** It starts with the name of the folder that was picked, if one was. */
  readonly path: string;
}

export const pickedIn = (files: Iterable<File>): Picked[] =>
  Array.from(files, (file) => ({ file, path: file.webkitRelativePath || file.name }));

/** A drop's entries are readable only during its event, so this takes them before it first waits. */
export async function droppedIn({ items, files }: DataTransfer): Promise<Picked[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return pickedIn(files);
  return (await Promise.all(entries.map(filesBelow))).flat();
}

async function filesBelow(entry: FileSystemEntry): Promise<Picked[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[][] = [];
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (children.length === 0) return found.flat();
    for (const child of children) {
      if (child.isFile || !isHidden(child.name)) found.push(await filesBelow(child));
    }
  }
}

/** Leaves out what `cotejo docs add` does: hidden files in a folder, and those in a .gitignore. */
export async function withoutIgnored(picked: readonly Picked[]): Promise<Picked[]> {
  const rules = await Promise.all(
    picked
      .filter(({ file }) => file.name === ".gitignore")
      .sort((a, b) => a.path.length - b.path.length)
      .map(async ({ file, path }) => ({
        folder: path.slice(0, -file.name.length),
        patterns: ignore({ ignoreCase: false, allowRelativePaths: true }).add(await file.text()),
      })),
  );
  const isIgnored = (path: string) =>
    rules.reduce((soFar, { folder, patterns }) => {
      if (!folder || !path.startsWith(folder)) return soFar;
      const { ignored, unignored } = patterns.test(path.slice(folder.length));
      return ignored || (soFar && !unignored);
    }, false);
  return picked.filter(({ path }) => !path.split("/").slice(1).some(isHidden) && !isIgnored(path));
}
