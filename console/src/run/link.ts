/** The console's path for a run's id, or for any link to it: the console's own, or the API's. */
export function pathOfRun(pasted: string): string {
  const [, path] = /(?:#|\/v1)\/((?:runs|checklists)\/[\w-]+(?:\?\S*)?)/.exec(pasted) ?? [];
  return path ?? `runs/${encodeURIComponent(pasted)}`;
}
