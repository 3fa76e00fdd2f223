import type { Command } from "commander";
import type { Context } from "../io.ts";

export function defineReviewCommands(_program: Command, _context: Context): void {}
