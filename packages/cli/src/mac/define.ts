import type { Command } from "commander";
import type { Context } from "../io.ts";

export function defineMacCommands(_program: Command, _context: Context): void {}
