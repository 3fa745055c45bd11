import type { Command } from "commander";
import type { ContextOf } from "../command.ts";

export function addCheck(_program: Command, _contextOf: ContextOf): void {}
