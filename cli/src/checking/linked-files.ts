import { realpath, stat } from "node:fs/promises";
import { dirname, extname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { formatOf, isWebAddress, LIMITS, unknownFormat } from "#contracts";
import type { ReportClaim, Target } from "#claims";
import { TOO_BIG } from "#client";
import { systemCodeOf } from "#runtime";
import { causeOf, type ListedFile } from "../files/documents.ts";
import type { Row } from "./row.ts";

export type LinkedFile = ListedFile & { readonly outside: boolean };

type Resolved = { file: LinkedFile } | { source: string } | { broken: string };

/**
 * Turns a report's claims into rows, and finds the files that they cite. `elsewhere` says that the
 * user has named other documents, among which a link may be found too.
 */
export async function resolveLinks(
  claims: readonly ReportClaim[],
  path: string,
  elsewhere: boolean,
) {
  const folder = await realpath(dirname(path));
  const itself = await realpath(path).catch(() => undefined);
  const resolved = new Map<string, Resolved>();
  const files = new Map<string, LinkedFile>();
  const onLine = new Map<number, number>();
  const rows: Row[] = [];
  for (const { claim, before, line, targets, quotes } of claims) {
    const sources = new Set<string>();
    let broken: string | undefined;
    for (const target of targets) {
      const key = JSON.stringify(target);
      const found = resolved.get(key) ?? (await resolveTarget(target, folder, elsewhere));
      resolved.set(key, found);
      if ("broken" in found) broken ??= found.broken;
      else if ("source" in found) sources.add(found.source);
      else if (found.file.origin === itself) broken ??= "A report cannot be its own source.";
      else {
        files.set(found.file.origin, found.file);
        sources.add(found.file.origin);
      }
    }
    const nth = (onLine.get(line) ?? 0) + 1;
    onLine.set(line, nth);
    rows.push({
      id: `${path}:${line}${nth > 1 ? `#${nth}` : ""}`,
      line,
      claim,
      ...(before && { before }),
      evidence: [...sources].map((source) => ({ source })),
      ...(quotes.length > 0 && { quotes: [...quotes] }),
      settled: broken
        ? { verdict: "source_unavailable", reason: broken }
        : targets.length === 0
          ? { verdict: "uncited", reason: "It cites no source." }
          : undefined,
    });
  }
  return { rows, files: [...files.values()] };
}

async function resolveTarget(
  target: Target,
  folder: string,
  elsewhere: boolean,
): Promise<Resolved> {
  if ("broken" in target) return target;
  const { address, linked } = target;
  if (isWebAddress(address)) return { source: address.replace(/#.*/, "") };
  if (linked && /^(?!file:)[a-z][a-z\d+.-]+:/i.test(address)) {
    return { broken: `${address}: Only files, and http and https pages, can be read.` };
  }
  const names = namesFor(address, linked);
  for (const name of names) {
    try {
      return await fileAt(resolve(folder, name), name, folder);
    } catch (error) {
      const absent = ["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(String(systemCodeOf(error)));
      if (!absent) return { broken: `Cannot read ${name}: ${causeOf(error)}.` };
    }
  }
  const [name = address] = names;
  return linked && !elsewhere
    ? { broken: `Cannot read ${name}: there is no such file.` }
    : { source: name.replace(/^\.\//, "") };
}

/** A link is a URL, but authors also paste a path as it is, or put a title before a file's name. */
function namesFor(address: string, linked: boolean): string[] {
  const path = address.replace(/[#?].*/, "").replaceAll("\\", "/");
  if (!linked) return [address, path, path.split(" ").at(-1) ?? path];
  try {
    return [/^file:/i.test(path) ? fileURLToPath(path) : decodeURIComponent(path), address];
  } catch {
    return [path, address];
  }
}

/** Anyone may have written the report, so a link cannot have keys or settings read and sent. */
async function fileAt(path: string, name: string, folder: string): Promise<Resolved> {
  const origin = await realpath(path);
  const steps = relative(folder, origin).split(sep);
  const outside = steps[0] === "..";
  const format = formatOf(origin);
  const refuse = (why: string) => ({ broken: `${name}: ${why}` });
  if (steps.some((step) => step.startsWith(".") && step !== "..")) {
    return refuse("A hidden file is never read through a link.");
  }
  const entry = await stat(origin);
  if (!entry.isFile()) return refuse("It is not a file.");
  if (!format) return refuse(unknownFormat(origin));
  if (outside && (format === "code" || !extname(origin) || extname(origin) === ".log")) {
    return refuse("Outside the report's folder, only documents are read through a link.");
  }
  if (entry.size > LIMITS.fileBytes) return refuse(TOO_BIG);
  return { file: { name: steps.join("/"), origin, outside } };
}
