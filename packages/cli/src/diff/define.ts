import type { Command } from "commander";
import type { Context } from "../io.ts";

export function defineDiffCommands(_program: Command, _context: Context): void {}
