/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { describe, expect, it } from "vitest";
import { INVOICES, LIVE } from "../scene.ts";
import {
  ask,
  choose,
  main,
  openPage,
  page,
  photograph,
  press,
  region,
  see,
  urls,
  visit,
} from "../visit.ts";

describe("a phone", () => {
  it("follows a Spanish, dark and narrow browser, with no sideways scroll", async () => {
    await openPage({
      locale: "es-ES",
      colorScheme: "dark",
      viewport: { width: 360, height: 740 },
    });
    await page.goto(urls.http);
    await see(main(), "Pregunta a tus documentos");
    expect(await page.evaluate("document.URL")).not.toContain("@");
    const overflow = () =>
      page.evaluate(
        `Math.max(...["html", ".bar nav"].map((name) => document.querySelector(name)).map((one) => one.scrollWidth - one.clientWidth))`,
      );
    for (const [name, text] of [
      ["Preguntar", "Respondida"],
      ["Comprobar", "Pega una fuente"],
      ["Documentos", "Sin leer del todo"],
      ["Informe", "Esquema"],
      ["Revisión", "Ninguna ejecución"],
      ["Memoria", "Comprobado"],
      ["Operaciones", "Disponibilidad"],
      ["Ejecuciones", LIVE],
    ]) {
      await visit(name);
      await see(main(), text);
      expect(await overflow()).toBe(0);
      await photograph(`narrow-${name}`);
    }
    await page.getByRole("link", { name: LIVE }).click();
    await see(region("Respuesta"), "1 hallazgo aprobado");
    await see(region("Descartado"), "La afirmación dice");
    await photograph("narrow-run");
    await region("Respuesta").getByRole("link", { name: INVOICES }).click();
    await page.locator(".chosen .box").first().waitFor();
    await see(page.locator("mark"), INVOICES);
    await photograph("narrow-quote");
    expect(await page.getByRole("button", { name: "Exportar" }).count()).toBe(0);
    await page.getByRole("button", { name: "Anterior" }).press("Enter");
    await page.keyboard.press("Escape");
    await page.locator("mark").waitFor({ state: "hidden" });
    expect(await page.evaluate("document.activeElement.textContent")).toBe(INVOICES);

    await press("English");
    await page.reload();
    await see(region("Answer"), INVOICES);
  });

  it("opens a long file at its quote", async () => {
    await visit("Documents");
    await choose("Choose files", "handbook.md");
    await see(main(), "Read 1 of 1 file");
    await ask("Where are bicycles parked?", { Mode: "extractive" });
    await page.locator("mark").waitFor({ state: "attached" });
    const isInView = () =>
      page.locator(".chosen mark").evaluate((mark) => {
        const { top, bottom } = mark.getBoundingClientRect();
        return top > 0 && bottom < innerHeight;
      });
    for (const width of [390, 820]) {
      await page.setViewportSize({ width, height: 740 });
      await region("Answer").getByRole("link", { name: "cellar" }).click();
      await expect.poll(isInView, { timeout: 10_000 }).toBe(true);
      await page.getByRole("link", { name: "Close" }).click();
      await page.locator(".chosen").waitFor({ state: "detached" });
    }
  });
});
