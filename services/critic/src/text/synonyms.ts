import { stemsOf } from "./statements.ts";

/** What policies and contracts say in several ways. They help to find a place, and prove nothing. */
const GROUPS = `
keep kept retain retention store preserve
delete erase destroy destruction
share disclose divulge reveal
notify notice inform
copy copies reproduce duplicate
oral orally verbal verbally spoken
employees staff personnel workers
vendor supplier provider
customer client
annual annually yearly year
end terminate expire expiration
survive continue remain
grant license licence confer
acquire obtain receive
identify mark designate label
solicit recruit entice hire
approve approval authorize consent
require mandatory obliged compelled
allow permit let
buy bought purchase
die died death dead killed
increase rise rose grow grew
decrease fall fell drop decline reduce
begin began start commence`;

let known: Map<string, readonly string[]> | undefined;

/** The stems that may stand for this one. */
export function synonymsOf(stem: string): readonly string[] {
  known ??= new Map(
    GROUPS.trim()
      .split("\n")
      .map((line) => [...stemsOf(`the ${line}`)])
      .flatMap((group) => group.map((one) => [one, group] as const)),
  );
  return known.get(stem) ?? [];
}
