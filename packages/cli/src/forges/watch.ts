import type { GateCheck } from "@veto/core";
import type { Io } from "../io.ts";
import { connect } from "../reviews/fleet.ts";
import { note, printJson, printLines, table } from "../reviews/output/lines.ts";
import { plain } from "../terminal.ts";

interface WatchFlags {
  shadow?: boolean;
  protect?: boolean;
  webhook: boolean;
  json?: boolean;
}

/** As it is when copied from the end of a clone address. */
export function bareName(repository: string): string {
  return repository.trim().replace(/^\/|(\.git)?\/?$/g, "");
}

export async function watch(name: string, repository: string, { json, ...how }: WatchFlags, io: Io): Promise<void> {
  const info = await (await connect(io)).forges.watch(name, repository, how);
  const rows = info.watched.map((one) => [
    one.repository,
    one.shadow ? "shadow" : "gate",
    one.webhook ? info.hook_url : "none: polling",
  ]);
  if (json) printJson(io, info);
  else printLines(io, table([["WATCHING", "MODE", "WEBHOOK"], ...rows]));
  for (const warning of info.warnings) note(io, `warning: ${warning}`);
  if (json) return;
  if (how.shadow) return note(io, `See what Veto would have said with: veto forge summary ${name}`);
  const open = info.watched.filter(({ gaps }) => gaps.length > 0);
  printLines(io, open.flatMap(describeCheck));
  if (open.length > 0 && !how.protect)
    printLines(io, ["With --protect, Veto sets the branch rule that closes these gaps."]);
}

export async function check(
  name: string,
  repository: string | undefined,
  { json }: { json?: boolean },
  io: Io,
): Promise<void> {
  const checks = await (await connect(io)).forges.check(name, repository);
  if (json) for (const one of checks) printJson(io, one);
  else printLines(io, checks.flatMap(describeCheck));
  if (checks.some(({ gaps }) => gaps.length > 0)) io.setExitCode(1);
}

function describeCheck({ repository, gaps }: GateCheck): string[] {
  if (gaps.length === 0) return [plain(`✓ ${repository}: the default branch's rule lets no change round Veto`)];
  return [`✗ ${repository}: a change can get round Veto`, ...gaps.map((gap) => `  ${gap}`)].map(plain);
}
