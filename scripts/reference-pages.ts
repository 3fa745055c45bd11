// The pages of the manual that are made from the commands, the contracts and the routes.
import type { Command } from "commander";
import { z } from "zod";
import { SUBJECT_ROOT, type AnyContract } from "#contracts";
import { EXIT_CODES, programWith } from "../cli/src/program.ts";
import { ROUTES } from "../services/gateway/src/routes.ts";

const MADE = "<!-- Made by `npm run contracts`. -->";
/** A longer list is left to the schema. */
const MOST_FIELDS_OF_A_REPLY = 6;

const code = (text: string) => `\`${text}\``;
const row = (cells: readonly string[]) =>
  `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (headers: readonly string[], rows: readonly (readonly string[])[]) =>
  [headers, headers.map(() => "---"), ...rows].map(row).join("\n");
const page = (...blocks: string[]) => `${[MADE, ...blocks].join("\n\n")}\n`;

function commandBlocks(command: Command, path: string): string[] {
  const name = `${path} ${command.name()}`.trim();
  if (command.commands.length > 0)
    return command.commands.flatMap((one) => commandBlocks(one, name));
  const help = command.createHelp();
  const usage = `${name} ${command.usage().replace("[options]", "").trim()}`.trim();
  const options = help
    .visibleOptions(command)
    .filter(({ long }) => long !== "--help")
    .map((option) => `- ${code(option.flags)}: ${help.optionDescription(option)}`);
  return [[`**${code(usage)}**: ${command.description()}`, ...options].join("\n")];
}

function commandsPage(): string {
  const { commands } = programWith(new AbortController().signal);
  return page(
    "# Commands",
    "In a clone, `npm start --silent -- ARGS` is `cotejo ARGS`. Every command takes `--tenant NAME` and `--json`, " +
      "which prints one JSON value a line. Progress goes to standard error.",
    `\`\`\`${EXIT_CODES}\n\`\`\``,
    "`check` has [codes of its own](../guides/check.md).",
    ...commands.flatMap((command) => [`## ${command.name()}`, ...commandBlocks(command, "")]),
  );
}

function fieldsOf(schema: z.ZodType): string[] {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: "input" });
  return Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
}

const braced = (fields: readonly string[]) => code(`{${fields.join(", ")}}`);

function linked(name: string, schema: z.ZodType, most = Infinity): string {
  const fields = fieldsOf(schema);
  const shown = fields.length > most ? [...fields.slice(0, most), "…"] : fields;
  return `[${braced(shown)}](../../contracts/generated/${name}.json)`;
}

function busPage(all: readonly AnyContract[]): string {
  const under = (prefixes: readonly string[]) =>
    all
      .filter(({ path }) => prefixes.some((prefix) => path.startsWith(prefix)))
      .toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const section = (heading: string, ...prefixes: string[]) => {
    const rows = under(prefixes).map((contract) => {
      const name = contract.path.replace(".{id}", "");
      const { kind, path, summary, body } = contract;
      const cells = [
        code(path),
        summary,
        linked(name, body, kind === "event" ? MOST_FIELDS_OF_A_REPLY : Infinity),
      ];
      return kind === "call"
        ? [...cells, linked(`${name}.reply`, contract.reply, MOST_FIELDS_OF_A_REPLY)]
        : cells;
    });
    return [
      `## ${heading}`,
      table(["Subject", "Meaning", "Body", "Reply"].slice(0, rows[0]?.length), rows),
    ];
  };
  return page(
    "# The bus",
    `Subjects start with ${code(`${SUBJECT_ROOT}.<tenant>.`)}, and bodies are JSON. A field with \`?\` is optional. ` +
      "Each body links to its schema, and [AsyncAPI](../../contracts/generated/asyncapi.json) has them all. " +
      "[The guide](../guides/programs.md#on-the-bus) shows how to use them.",
    ...section("Requests to publish", "request."),
    ...section("Events", "event.", "document."),
    ...section("Calls", "api."),
    ...section("Calls for operators", "admin."),
  );
}

const httpPage = () =>
  page(
    "# HTTP routes",
    "Paths are under `/v1`. GET and DELETE take their fields in the query, and POST and PUT as JSON, " +
      "except where the body is a file. The gateway's `/openapi.json` has each field. " +
      "[The guide](../guides/programs.md#over-http) shows how to use them.",
    table(
      ["Route", "Least role", "Does"],
      ROUTES.map(({ method, path, role, summary }) => [code(`${method} ${path}`), role, summary]),
    ),
  );

/** Each page's text, by its path. */
export const referencePages = (contracts: readonly AnyContract[]) =>
  new Map([
    ["docs/reference/commands.md", commandsPage()],
    ["docs/reference/bus.md", busPage(contracts)],
    ["docs/reference/http.md", httpPage()],
  ]);
