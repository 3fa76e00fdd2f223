import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ANY_REPO, InputError } from "@veto/core";
import { startFinalizer } from "@veto/finalizer";
import {
  type Address,
  createService,
  type Fleet,
  isListening,
  joinFleet,
  type Listener,
  type Part,
  privateSocket,
  readSettings,
  runService,
  type Settings,
  serveStatus,
  startPrivateRedis,
  startTracer,
} from "@veto/fleet";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { examples, unsafeOption, wholeNumber, withAddress } from "../options.ts";
import { note } from "../reviews/output/lines.ts";

type Keep = <Kept extends Part>(part: Kept) => Kept;
interface Sandboxing {
  /** Commander reads `--unsafe-no-sandbox` as this. */
  unsafeNoSandbox?: boolean;
}

const LOOPBACK = /^(localhost|::1|127(\.\d{1,3}){3})$/i;

const SLOTS = "how many reviews may run commands at once";

export function upCommand(command: Command, io: Io): void {
  withAddress(command, 7380)
    .option("--workers <n>", SLOTS, wholeNumber, availableParallelism())
    .addOption(unsafeOption())
    .addHelpText("after", examples("veto up", "veto up --port 0 --workers 4 > veto.log"))
    .action((flags) => up(flags, io));
}

async function serve(
  { name, io, settings = readSettings(io.env) }: { name: string; io: Io; settings?: Settings },
  start: (fleet: Fleet, keep: Keep) => Promise<unknown>,
): Promise<void> {
  const service = createService(name, io);
  await runService(service, io.interruption(), async (keep) => {
    service.tracer = await startTracer(name, io.env);
    if (service.tracer) keep(service.tracer);
    if (settings.redisUrl === undefined) {
      if (name === "up") keep(await startPrivateRedis(settings.dataFolder, io.env, service.log));
      else if (!(await isListening(privateSocket(settings.dataFolder)))) {
        throw new InputError(
          `VETO_REDIS_URL is not set, and no \`veto up\` is running in ${settings.dataFolder} for the ${name} to join`,
        );
      }
    }
    const holdsForgeKey = ["up", "producer", "forge"].includes(name);
    await start(keep(await joinFleet(service, settings, io.env, { holdsForgeKey })), keep);
  });
}

export function producerCommand(command: Command, io: Io): void {
  withAddress(command, 7380).action((address: Address) =>
    serve({ name: "producer", io }, async (fleet, keep) => {
      const { startProducer } = await import("@veto/producer");
      keep(await startProducer(fleet, address));
    }),
  );
}

export function workerCommand(command: Command, io: Io): void {
  withAddress(command, 7381)
    .option("--concurrency <n>", SLOTS, wholeNumber, 1)
    .addOption(unsafeOption())
    .action((options: Address & Sandboxing & { concurrency: number }) =>
      serve({ name: "worker", io }, async (fleet, keep) => {
        const { startWorker } = await import("@veto/worker");
        await behindPort(keep, [() => startWorker(fleet, options)], () => serveStatus(fleet.service, options));
      }),
    );
}

export function finalizerCommand(command: Command, io: Io): void {
  withAddress(command, 7382).action((address: Address) =>
    serve({ name: "finalizer", io }, async (fleet, keep) => {
      const { startFinalizer } = await import("@veto/finalizer");
      await behindPort(keep, [() => startFinalizer(fleet)], () => serveStatus(fleet.service, address));
    }),
  );
}

export function serveForges(address: Address, io: Io): Promise<void> {
  return serve({ name: "forge", io }, async (fleet, keep) => {
    const { startForgeService } = await import("@veto/forge-service");
    await behindPort(keep, [async () => startForgeService(fleet)], () => serveStatus(fleet.service, address));
  });
}

/** The port opens once the duties have started, and closes once they have drained, so that no liveness probe cuts that short. */
async function behindPort(
  keep: Keep,
  duties: (() => Promise<Part>)[],
  listen: () => Promise<Listener>,
): Promise<Listener> {
  const started: Part[] = [];
  try {
    for (const start of duties) started.push(await start());
    return keep(await listen());
  } finally {
    started.forEach(keep);
  }
}

function up(options: Address & Sandboxing & { workers: number }, io: Io): Promise<void> {
  const settings = readSettings(io.env);
  if (LOOPBACK.test(options.host)) settings.allowedRepos ??= [ANY_REPO];
  if (LOOPBACK.test(options.host)) settings.allowedImages ??= [ANY_REPO];
  if (LOOPBACK.test(options.host)) settings.allowedWebhooks ??= [ANY_REPO];
  return serve({ name: "up", io, settings }, async (fleet, keep) => {
    const [{ startWorker }, { startProducer }] = await Promise.all([import("@veto/worker"), import("@veto/producer")]);
    const { startForgeService } = await import("@veto/forge-service");
    const duties = [
      () => startFinalizer(fleet),
      () => startWorker(fleet, { ...options, concurrency: options.workers }),
    ];
    const { url } = await behindPort(keep, duties, () => startProducer(fleet, options));
    keep(startForgeService(fleet, settings.publicUrl ?? url));
    const token = io.env.VETO_TOKEN ? "VETO_TOKEN" : join(settings.dataFolder, "token");
    note(io, `Veto is up at ${url}\n  The page there signs in with the token in ${token}`);
    note(
      io,
      `  Try: VETO_URL=${url} veto submit --wait --repo PATH --head BRANCH --test "npm test"\n  Ctrl-C stops it.`,
    );
  });
}
