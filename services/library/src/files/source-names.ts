interface Named {
  readonly name: string;
  readonly origin: string;
}

/**
 * The name that each file is cited by. Files with equal names get as much of their origins as
 * tells them apart.
 */
export function distinctNames(files: readonly Named[]): string[] {
  const shown = files.map(({ name, origin }) => {
    const folders = origin.endsWith(name) ? origin.slice(0, -name.length) : origin;
    return { name, origin, folders: folders.split("/").filter(Boolean) };
  });
  for (;;) {
    const counts = countsOf(shown.map(({ name }) => name));
    const clashing = shown.filter(({ name }) => counts.get(name) !== 1);
    const extensible = clashing.filter(({ folders }) => folders.length > 0);
    if (extensible.length === 0) {
      // Origins are distinct, so they settle whatever is left.
      return shown.map(({ name, origin }) =>
        counts.get(name) === 1 ? name : `${name} (${origin})`,
      );
    }
    for (const file of extensible) file.name = `${file.folders.pop()}/${file.name}`;
  }
}

export function countsOf(names: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** Whether a path ends in these whole parts. macOS spells the accents in file names in its own way. */
export const endsIn = (path: string, end: string) =>
  `/${path}`.normalize().endsWith(`/${end}`.normalize());
