import { type FileDiff, MAX_DIFF_BYTES, parseDiff } from "@veto/diff";
import type { Command } from "commander";
import { readInput } from "../input.ts";
import type { Io } from "../io.ts";
import { plain } from "../terminal.ts";

export function diffCommand(command: Command, io: Io): void {
  command
    .argument("<file>", "a unified diff, or - for stdin")
    .option("--json", "print JSON")
    .action((file, options) => showDiff(file, options, io).then(io.setExitCode));
}

async function showDiff(file: string, { json }: { json?: boolean }, io: Io): Promise<number> {
  const diff = parseDiff(await readInput(file, io, MAX_DIFF_BYTES));
  if ("error" in diff) {
    const { code, line, message } = diff.error;
    io.stdout.write(`${json ? JSON.stringify(diff) : plain(`✗ ${code}  line ${line}: ${message}`)}\n`);
    return 1;
  }
  io.stdout.write(`${json ? JSON.stringify({ files: diff.files.map(toJson) }) : diff.files.map(toRow).join("\n")}\n`);
  return 0;
}

function toJson({ path, oldPath, status, binary, added, removed }: FileDiff): object {
  return { path, old_path: oldPath, status, binary, added, removed };
}

function toRow({ path, oldPath, status, binary, added, removed }: FileDiff): string {
  const names = oldPath === null || oldPath === path ? path : `${oldPath} → ${path}`;
  const counts = binary ? "binary" : `+${added} -${removed}`;
  return `${status.padEnd(8)}  ${counts.padEnd(12)}  ${plain(names).replaceAll("\n", "\\n")}`;
}
