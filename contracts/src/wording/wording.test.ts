import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CollectionName } from "../subjects.ts";
import { collectionNameOf, collectionTitleOf } from "./collection-names.ts";
import { PHRASES } from "./phrases.ts";
import { partsOfReason, reasonFrom, reasonIn, REASONS } from "./reasons.ts";
import { fixedPartsOf, slotsOf } from "./template.ts";

describe("reasons", () => {
  it("reads each code back from its English, and has the same parameters in Spanish", () => {
    for (const [code, [en, es]] of Object.entries(REASONS)) {
      const params = Object.fromEntries(slotsOf(en).map((name, n) => [name, String(n + 1)]));
      expect(partsOfReason(reasonFrom([{ code, params }]))).toEqual([{ code, params }]);
      expect(new Set(slotsOf(es))).toEqual(new Set(slotsOf(en)));
    }
  });

  it("has only English that the services still write", () => {
    const root = new URL("../../../", import.meta.url);
    const source = ["services", "packages", "contracts"]
      .flatMap((top) =>
        readdirSync(new URL(top, root), { recursive: true, encoding: "utf8" }).map(
          (file) => `${top}/${file}`,
        ),
      )
      .filter((path) => path.endsWith(".ts") && !/\.test\.ts$|[/\\]wording[/\\]/.test(path))
      .map((path) => readFileSync(new URL(path, root), "utf8"))
      .join("\n");
    // A service may put a sentence together from pieces, so most of its runs of three words will do.
    const isWritten = (template) => {
      const runs = fixedPartsOf(template)
        .flatMap((part) => part.split(/[.,:] /))
        .map((part) => part.replace(/^\W+|\W+$/g, "").split(" "))
        .flatMap((words) => words.slice(2).map((_, n) => words.slice(n, n + 3).join(" ")));
      return runs.filter((run) => source.includes(run)).length >= runs.length / 2;
    };
    const stale = Object.entries({ ...REASONS, ...PHRASES }).filter(
      ([code, [en]]) => !source.includes(`"${code}"`) && !isWritten(en),
    );
    expect(stale.map(([code]) => code)).toEqual([]);
  });

  it.each([
    [
      'a.pdf and 2 other files could not be read in full. Not stated in the 1 document of the collection hr: 9 passages searched for "Who? Why. When?".',
      'a.pdf y 2 archivos más no se pudieron leer por completo. No consta en 1 documento de la colección hr: se buscó "Who? Why. When?" en 9 pasajes.',
    ],
    [
      "The run's budget of $0.1 cannot cover another call. bo ended the run: It is enough. Stop.",
      "El presupuesto de 0.1 USD de la ejecución no cubre otra llamada. bo terminó la ejecución: It is enough. Stop.",
    ],
    ["Parking, Rent — The documents do not say.", "Parking, Rent — No consta en los documentos."],
    ["A judge's own words. The sources disagree.", "A judge's own words. Las fuentes discrepan."],
    [
      "1 finding passed, from 2 sources, and 3 did not.",
      "1 hallazgo aprobado, de 2 fuentes, y 3 sin aprobar.",
    ],
  ])("translates %s", (english, spanish) => expect(reasonIn("es", english)).toBe(spanish));

  it("loses nothing of any text", () => {
    const piece = fc.oneof(
      fc.string(),
      fc.constantFrom("The sources disagree.", "a says 1, but b says 2.", "\n"),
    );
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const text = pieces.join(" ").trim();
        expect(reasonFrom(partsOfReason(text))).toBe(text);
      }),
      { seed: 4 },
    );
  });
});

describe("a collection's title", () => {
  it("is spelled as a valid name, and read back", () => {
    for (const title of [
      "Políticas RRHH",
      "I+D (2025) año-1",
      "人事 規程",
      "hr_2025",
      "x--a",
      "x--_zzzz_",
    ])
      expect(collectionTitleOf(CollectionName.parse(title))).toBe(title);
  });

  it("gives one name however its accents and blanks are typed, and leaves a name alone", () => {
    expect(collectionNameOf(" Políticas  RRHH ".normalize("NFD"))).toBe("x--Pol_6l_ticas-RRHH");
    expect(collectionNameOf("x--Pol_6l_ticas-RRHH")).toBe("x--Pol_6l_ticas-RRHH");
  });

  it("is refused if it is empty, a path, or too long", () => {
    for (const title of ["", "../a", "a/b", "é".repeat(20)])
      expect(CollectionName.safeParse(title).success).toBe(false);
  });
});
