import { EXIT_USAGE, messageOf } from "@veto/core";
import { VERSION } from "@veto/installation";
import { Command, CommanderError } from "commander";
import type { Io } from "./io.ts";
import { plain } from "./terminal.ts";

/** The file of the command NAME exports `NAMECommand`, which gives it its flags and its action. */
type Load<Name extends string> = () => Promise<Record<`${Name}Command`, (command: Command, io: Io) => void>>;

/** Runs one command line. Only the command that it names is loaded, which keeps the start quick. */
export async function main(args: string[], io: Io): Promise<void> {
  const program = new Command("veto")
    .description("Checks every change independently, and signs the result.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) });
  const named = args.find((arg) => arg !== "help" && !arg.startsWith("-"));
  let loaded: Promise<void> | undefined;
  function add<Name extends string>(name: Name, description: string, load: Load<NoInfer<Name>>): void {
    const command = program.command(name).description(description);
    if (name === named) loaded = load().then((file) => file[`${name}Command`](command, io));
  }

  program.commandsGroup("Getting started:");
  add("init", "write a .veto.yml for a repository, and try it", () => import("./init/init.ts"));
  add("backtest", "review a repository's history, and summarise the results", () => import("./backtest/backtest.ts"));
  program.commandsGroup("Reviewing:");
  add("review", "review a change or a finding here, with no fleet", () => import("./reviews/commands/review.ts"));
  add("submit", "queue tasks on the fleet at VETO_URL", () => import("./reviews/commands/submit.ts"));
  add("signoff", "sign off a review's items, and review again", () => import("./reviews/commands/signoff.ts"));
  add("mcp", "serve reviews to a coding agent, over the Model Context Protocol", () => import("./mcp/mcp.ts"));
  add("hook", "block an agent's stop, or a push, until the change passes", () => import("./hook/hook.ts"));
  add("cancel", "withdraw a queued or running review", () => import("./reviews/commands/cancel.ts"));
  add(
    "replay",
    "review the same commits again, and compare the verdicts",
    () => import("./reviews/commands/replay.ts"),
  );
  add("verdict", "read a reviewer's reply as a review would", () => import("./reviews/commands/verdict.ts"));
  add("diff", "list a diff's files, or say why it is refused", () => import("./diff/show-diff.ts"));
  program.commandsGroup("Looking up:");
  add("show", "print a review's result, or its state", () => import("./reviews/commands/show.ts"));
  add("logs", "print a review's log, or another artifact", () => import("./reviews/commands/logs.ts"));
  add("list", "list reviews, newest first", () => import("./reviews/commands/list.ts"));
  add("series", "show the attempts at one change, and their scores", () => import("./reviews/commands/series.ts"));
  add("flaky", "list, add and remove tests that are known to flake", () => import("./reviews/commands/flaky.ts"));
  program.commandsGroup("Signatures:");
  add("verify", "check a signed envelope offline, as a gate", () => import("./reviews/commands/verify.ts"));
  add("key", "print the public key that signs manifests", () => import("./reviews/commands/key.ts"));
  program.commandsGroup("Teams:");
  add("secret", "set, list and remove bootstrap's secrets", () => import("./reviews/commands/secret.ts"));
  add("token", "create, list and revoke tokens", () => import("./reviews/commands/tokens.ts"));
  add("tenant", "set and list the teams that share the fleet", () => import("./reviews/commands/tenants.ts"));
  add("audit", "list who signed off, queued, landed or changed a setting", () => import("./reviews/commands/audit.ts"));
  program.commandsGroup("Pull requests and events:");
  add("forge", "connect Gitea, GitHub or GitLab, and watch repositories", () => import("./forges/forge.ts"));
  add("queue", "list, freeze and thaw the merge queues", () => import("./forges/queue.ts"));
  add("webhook", "add, list and remove outgoing webhooks", () => import("./forges/webhook.ts"));
  program.commandsGroup("Running a fleet:");
  add("up", "run the whole fleet on this machine", () => import("./services/serve.ts"));
  add("producer", "serve the HTTP API and the page", () => import("./services/serve.ts"));
  add("worker", "check tasks", () => import("./services/serve.ts"));
  add("finalizer", "sign and store manifests", () => import("./services/serve.ts"));
  add("doctor", "check git, the sandbox, Redis and the store", () => import("./services/doctor.ts"));
  add("reindex", "rebuild the list of reviews in Redis from the store", () => import("./services/upkeep.ts"));
  add("gc", "remove old logs, inputs and caches, and manifests if asked", () => import("./services/upkeep.ts"));
  add("store", "copy a store, between folders and S3", () => import("./services/store.ts"));
  add("keygen", "write a signing key, and print its public half", () => import("./services/keygen.ts"));
  program.commandsGroup("Finding recurring failures:");
  add("scan", "find recurring failures, and try to reproduce each", () => import("./scan/scan.ts"));
  program.commandsGroup("Standing in for other systems:");
  add("idkmesh", "stand in for IDKMesh's patch verifier", () => import("./idkmesh/verify.ts"));
  add("mac", "stand in for mac's review finalizer", () => import("./mac/finalize.ts"));

  try {
    await loaded;
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) io.stderr.write(`veto: ${plain(messageOf(error))}\n`);
    io.setExitCode(error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_USAGE);
  }
}
