import type { Command } from "commander";
import type { Context } from "../io.ts";
import { defineJudging } from "./define/judging.ts";
import { defineLookups } from "./define/lookups.ts";
import { defineSignatures } from "./define/signatures.ts";
import { defineTeams } from "./define/teams.ts";

export function defineReviewCommands(program: Command, context: Context): void {
  defineJudging(program.commandsGroup("Reviewing:"), context);
  defineLookups(program.commandsGroup("Looking up:"), context);
  defineSignatures(program.commandsGroup("Signatures:"), context);
  defineTeams(program.commandsGroup("Teams:"), context);
}
