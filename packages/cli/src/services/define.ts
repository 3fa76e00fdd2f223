import { availableParallelism } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import type { Context } from "../io.ts";
import { examples, jsonOption, unsafeOption, wholeNumber } from "../reviews/define/options.ts";

function port(typed: string): number {
  if (!/^\d{1,5}$/.test(typed) || Number(typed) > 65_535)
    throw new InvalidArgumentError("Expected a port, from 0 to 65535.");
  return Number(typed);
}

function amount(typed: string): number {
  if (!/^\d+(\.\d+)?$/.test(typed)) throw new InvalidArgumentError("Expected a number, 0 or more.");
  return Number(typed);
}

export function withAddress(command: Command, defaultPort: number): Command {
  return command
    .option("--port <n>", "0 takes any free port", port, defaultPort)
    .option("--host <address>", "the address to listen on", "127.0.0.1");
}

export function defineServiceCommands(program: Command, { io, run }: Context): void {
  const serve = (name: "up" | "producer" | "worker" | "finalizer", description: string, defaultPort: number): Command =>
    withAddress(program.command(name).description(description), defaultPort).action((options) =>
      run(async () => (await import("./serve.ts"))[name](options, io)),
    );
  const slots = "how many reviews may run commands at once";

  serve("up", "run the whole fleet on this machine, with a private Redis unless VETO_REDIS_URL is set", 7380)
    .option("--workers <n>", slots, wholeNumber, availableParallelism())
    .addOption(unsafeOption())
    .addHelpText("after", examples("veto up", "veto up --port 0 --workers 4 > veto.log"));
  serve("producer", "serve the HTTP API and the page", 7380);
  serve("worker", "check tasks", 7381).option("--concurrency <n>", slots, wholeNumber, 1).addOption(unsafeOption());
  serve("finalizer", "sign and store manifests", 7382);

  program
    .command("doctor")
    .description("check git, the sandbox, Redis and the store, and say how to mend each")
    .addOption(jsonOption())
    .action((options) => run(async () => (await import("./doctor.ts")).doctor(options, io)));
  program
    .command("reindex")
    .description("rebuild the list of finished reviews in Redis from the store")
    .addOption(jsonOption())
    .action((options) => run(async () => (await import("./upkeep.ts")).reindex(options, io)));
  program
    .command("gc")
    .description("remove old logs and inputs from the store, and trim this machine's caches; never a manifest")
    .option("--logs-days <n>", "keep logs and inputs for this long", amount, 30)
    .option("--cache-gb <n>", "trim the caches to this size (default: VETO_CACHE_GB)", amount)
    .option("--dry-run", "only say what would go")
    .addOption(jsonOption())
    .action((options) => run(async () => (await import("./upkeep.ts")).gc(options, io)));
  program
    .command("keygen <file>")
    .description("write a new signing key, for VETO_SIGNING_KEY, and print its public half")
    .action((file) => run(async () => (await import("./keygen.ts")).keygen(file, io)));
}
