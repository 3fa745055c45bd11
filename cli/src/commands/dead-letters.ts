import type { Command } from "commander";
import {
  DismissDeadLetter,
  ListDeadLetters,
  ReplayDeadLetter,
  SERVICES,
  type LetterSummary,
} from "#contracts";
import { clip, CotejoError, oneLine } from "#runtime";
import { parseId } from "../arguments.ts";
import { show, showAll, withClient, type ContextOf } from "../command.ts";
import { follow, paged } from "../following.ts";

const renderLetter = ({ id, at, subject, reason, body, replayedAs }: LetterSummary) =>
  `${id}  ${at}  ${subject}${replayedAs ? `  (replayed as ${replayedAs})` : ""}\n    ${reason}\n    ${clip(oneLine(body), 120)}`;

export function addDeadLetters(program: Command, contextOf: ContextOf): void {
  const letters = program
    .command("dead-letters")
    .description("see, replay and dismiss messages that could not be handled");

  letters
    .command("list")
    .description("list dead letters, oldest first")
    .action((_options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], (client) => {
        const all = paged(async (skip) => (await client.call(ListDeadLetters, { skip })).letters);
        return showAll(context, all, renderLetter, "There are no dead letters.");
      });
    });

  letters
    .command("dismiss")
    .description("delete a dead letter")
    .argument("<id>", "the dead letter's id", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) => {
        const { dismissed } = await client.call(DismissDeadLetter, { id });
        if (!dismissed)
          throw new CotejoError("not_found", `Tenant ${context.tenant} has no dead letter ${id}.`);
        show(context, { id, dismissed }, () => `Dismissed ${id}.`);
      });
    });

  letters
    .command("replay")
    .description("handle a dead letter again, and wait for its run")
    .argument("<id>", "the dead letter's id", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, SERVICES, async (client) =>
        follow(context, client, (await client.call(ReplayDeadLetter, { id })).runId),
      );
    });
}
