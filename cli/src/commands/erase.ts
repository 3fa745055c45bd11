import type { Command } from "commander";
import type { ContextOf } from "../command.ts";

export function addErase(_program: Command, _contextOf: ContextOf): void {}
