import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { digestOf, EXIT_CODES, errnoOf, type Manifest, messageOf, needsSignoff, parseTask } from "@veto/core";
import { git } from "@veto/git";
import type { Command } from "commander";
import { readInput } from "../input.ts";
import type { Io } from "../io.ts";
import { resultAnswer } from "../mcp/answers.ts";
import { examples, unsafeOption } from "../options.ts";
import { commandLine, note } from "../reviews/output/lines.ts";
import { enclosingRepo } from "../reviews/tasks/files.ts";
import type { Unpushed } from "../worktree/contract.ts";
import { fetchedDefault } from "../worktree/unpushed-patch.ts";
import { chooseOrigin, fleetOption, openVenue, type VenueFlags, worktreeAt } from "../worktree/venue.ts";
import { type Occasion, readOccasion } from "./occasion.ts";

interface HookFlags extends VenueFlags {
  base?: string;
}

/** An agent goes on working only after a 2. After a 1 it stops, and its user is shown the message. */
const [ALLOW, TELL_USER, BLOCK] = [0, 1, 2];
const INPUT_BYTES = 16 << 20;
/** In the checkout's git folder: a digest of what last blocked an agent. */
const LAST_BLOCK = "veto-hook";

export function hookCommand(command: Command, io: Io): void {
  command
    .argument("[remote...]", "what git gives a pre-push hook")
    .option("--base <ref>", "the branch that the change is for (default: the default branch)")
    .addOption(fleetOption())
    .addOption(unsafeOption())
    .addHelpText(
      "after",
      examples("veto hook            # as an agent's stop hook", 'exec veto hook "$@"  # in .git/hooks/pre-push'),
    )
    .addHelpText(
      "after",
      "\nExit codes: 0 go on; 2 blocked, with the cause on stderr; 1 an agent stops without a pass.",
    )
    .action(async (remote: string[], flags: HookFlags) => {
      const isTyped = "isTTY" in io.stdin && io.stdin.isTTY === true;
      const input = isTyped ? "" : (await readInput("-", io, INPUT_BYTES)).toString();
      io.setExitCode(await gate(readOccasion(input, remote.length > 0), flags, io));
    });
}

async function gate(occasion: Occasion, flags: HookFlags, io: Io): Promise<number> {
  if (occasion.by === "agent") return gateStop(occasion, flags, io);
  const root = enclosingRepo(io.cwd);
  if (occasion.by === "person")
    return (await review([await worktreeAt(root, io)], flags, io)).length > 0 ? BLOCK : ALLOW;
  const changes = occasion.pushed.map(({ head, branch }) => ({ root, head, title: `A push to ${branch}` }));
  // A sign-off is given on the pull request, and so needs the push.
  if ((await review(changes, flags, io)).every(needsSignoff)) return ALLOW;
  note(io, "The push is blocked. `git push --no-verify` pushes without a review.");
  return BLOCK;
}

/** An agent is never held for what it has been told and cannot or will not mend, or it would never stop. */
async function gateStop(
  { cwd = ".", isRepeat }: Occasion & { by: "agent" },
  flags: HookFlags,
  io: Io,
): Promise<number> {
  const blockOnce = isRepeat ? TELL_USER : BLOCK;
  try {
    const worktree = await worktreeAt(enclosingRepo(resolve(io.cwd, cwd)), io);
    const [manifest] = await review([worktree], flags, io);
    if (!manifest) return ALLOW;
    if (needsSignoff(manifest)) {
      const items = manifest.signoff?.needed.map(({ item }) => item).sort();
      return (await isNews(worktree.root, items, io)) ? BLOCK : TELL_USER;
    }
    const hasEdited = await isNews(worktree.root, worktree.head, io);
    return hasEdited && manifest.outcome === "rejected" ? BLOCK : blockOnce;
  } catch (error) {
    note(
      io,
      `Veto could not review the change: ${messageOf(error)}\nNext: mend that if you can, or else tell the user.`,
    );
    return blockOnce;
  }
}

/** Prints the reviews that do not pass, and returns them. */
async function review(changes: Unpushed[], flags: HookFlags, io: Io): Promise<Manifest[]> {
  if (changes.length === 0) return [];
  const venue = await openVenue(await chooseOrigin(io, flags), io, flags);
  const logs = venue.origin === "local" && io.env.VETO_URL ? " --local" : "";
  const stopped: Manifest[] = [];
  try {
    for (const change of changes) {
      // The local default branch may itself hold what is about to be pushed.
      const base = flags.base ?? (await fetchedDefault(change.root, io.env));
      const manifest = await venue.review(parseTask(await venue.taskFor({ ...change, base })));
      const isUnchanged = manifest.reasons.some(({ code }) => code === "patch_empty");
      if (isUnchanged || EXIT_CODES[manifest.outcome] === 0) continue;
      const [show, log] = ["show", "logs"].map((name) => `\`${commandLine(name + logs, manifest.id)}\``);
      note(io, resultAnswer(manifest, { rest: `${show} gives`, detail: `${show} and ${log} give` }).join("\n"));
      stopped.push(manifest);
    }
    return stopped;
  } finally {
    await venue.close();
  }
}

/** Whether this differs from what it was last given for the checkout. */
async function isNews(root: string, told: unknown, io: Io): Promise<boolean> {
  const path = await git(["rev-parse", "--git-path", LAST_BLOCK], { cwd: root, env: io.env, credentials: true });
  const [file, digest] = [resolve(root, path.toString().trim()), digestOf(told)];
  const last = await readFile(file, "utf8").catch((error) =>
    errnoOf(error) === "ENOENT" ? "" : Promise.reject(error),
  );
  await writeFile(file, digest);
  return last !== digest;
}
