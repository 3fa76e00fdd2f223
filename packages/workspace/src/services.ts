import { setTimeout as sleep } from "node:timers/promises";
import { Fault, type Limits, type ServicePolicy, shellQuoted } from "@veto/core";
import { type Execution, Log, type Loopback, type Sandbox, type SandboxDriver } from "@veto/sandbox";
import { exporting } from "./execute.ts";
import type { Image } from "./images/config.ts";
import { isGreen, type Run, type ServiceFailure } from "./run.ts";

const READY = "ready\n";
/** A client learns of a crash before the worker does. */
const DYING_MS = 1000;

export interface Service extends Omit<ServicePolicy, "image"> {
  name: string;
  /** Its own, or else the policy's. */
  image: Image | undefined;
}

interface Surroundings {
  /** The step's, of which each service gets a copy. */
  sandbox: Sandbox;
  driver: SandboxDriver;
  limits: Limits;
  signal: AbortSignal | undefined;
}

/**
 * Runs `work` on a new loopback, once each of the services has become ready there, in turn. If one does not, or if it
 * has failed by the time that `work` fails, the run is blocked, since it says nothing about the step.
 */
export async function besideServices(
  services: Service[],
  around: Surroundings,
  work: (loopback?: Loopback) => Promise<Run>,
): Promise<Run> {
  if (services.length === 0) return work();
  const began = performance.now();
  const loopback = await around.driver.openLoopback();
  const started: RunningService[] = [];
  const conclude = async (run: Run | undefined): Promise<Run> => {
    // Each is looked at before any is stopped, since one may not outlive another.
    const failures = run && isGreen(run) ? [] : await Promise.all(started.map((service) => service.failure()));
    const serviceFailure = failures.find(Boolean);
    const serviceLogs = new Map(started.map((service) => [service.name, service.log()]));
    if (run && !serviceFailure) return { ...run, serviceLogs };
    const name = serviceFailure?.name ?? "";
    const note = Buffer.from(`[veto] The service ${name} ${serviceFailure?.what}. Its log follows.\n`);
    const log = Buffer.concat([run?.log ?? [], note, serviceLogs.get(name) ?? []].flat());
    const blocked = { ending: "blocked", blockedBy: `the service ${name}`, exitCode: null, unexplained: true } as const;
    return { ...blocked, log, durationMs: performance.now() - began, serviceFailure, serviceLogs };
  };
  try {
    for (const service of services) {
      const running = new RunningService(service, around, loopback);
      started.push(running);
      if (!(await running.ready)) return await conclude(undefined);
    }
    return await conclude(await work(loopback));
  } finally {
    await Promise.all(started.map((service) => service.stop()));
    loopback.close();
  }
}

/** One service, in a sandbox of its own. */
class RunningService {
  readonly name: string;
  /** False if it ended, or ran out of time, first. */
  readonly ready: Promise<boolean>;
  readonly #log: Log;
  readonly #stop = new AbortController();
  readonly #timeoutS: number;
  readonly #execution: Promise<Execution>;
  #isReady = false;
  #isLate = false;
  #hasEnded = false;

  constructor(service: Service, around: Surroundings, loopback: Loopback) {
    this.name = service.name;
    this.#log = new Log(around.limits.log_mb * 2 ** 20);
    this.#timeoutS = service.timeout_s;
    let settle = (_isReady: boolean): void => {};
    let deadline: NodeJS.Timeout | undefined;
    const answer = new Promise<boolean>((resolve) => {
      settle = resolve;
    });
    const onStart = (): void => {
      // The extra turn reads what is waiting in the pipe, should a busy worker come to the timer first.
      deadline = setTimeout(() => setImmediate(settle, false), service.timeout_s * 1000);
    };
    this.#execution = this.#run(service, around, loopback, onStart, () => settle(true)).finally(() => {
      this.#hasEnded = true;
      settle(false);
    });
    this.#execution.catch(() => {});
    this.ready = answer.then((isReady) => {
      clearTimeout(deadline);
      this.#isReady = isReady;
      this.#isLate = !isReady && !this.#hasEnded;
      return isReady;
    });
  }

  /** Throws if it was the sandbox that failed. */
  async failure(): Promise<ServiceFailure | undefined> {
    const [name, wasReady] = [this.name, this.#isReady];
    if (this.#isLate) return { name, wasReady, isLate: true, what: `is not ready within ${this.#timeoutS} s` };
    await Promise.race([this.#execution, sleep(DYING_MS)]);
    if (!this.#hasEnded) return undefined;
    const { ending, exitCode } = await this.#execution;
    const end = ending === "exited" ? `exits with ${exitCode}` : `exceeds the limit on ${ending}`;
    return { name, wasReady, isLate: false, what: `${end} ${wasReady ? "while the step runs" : "before it is ready"}` };
  }

  log(): Buffer {
    return this.#log.result();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#execution.catch(() => {});
  }

  async #run(
    service: Service,
    { sandbox, limits, signal }: Surroundings,
    loopback: Loopback,
    onStart: () => void,
    onReady: () => void,
  ): Promise<Execution> {
    const { image, volumes = [] } = service;
    const run = scriptOf(service);
    const own = await sandbox.fork(image && { ...image, volumes: [...image.volumes, ...volumes] });
    try {
      onStart();
      return await own.run({
        ...{ run, loopback, limits, timeoutMs: Number.POSITIVE_INFINITY },
        signal: AbortSignal.any([this.#stop.signal, ...(signal ? [signal] : [])]),
        onOutput: (chunk, stream) =>
          stream === "stderr" && String(chunk) === READY ? onReady() : this.#log.add(chunk),
      });
    } finally {
      await own.dispose();
    }
  }
}

/** Runs the service and polls `ready` beside it. All output goes to stdout, which leaves stderr to say `ready`. */
function scriptOf({ name, run, ready = ":", env = {}, image }: Service): string {
  if (run === undefined && !image?.command.length) {
    throw new Fault("service_failed", `the image of the service ${name} has no command: set services.${name}.run`);
  }
  const start =
    run === undefined && image
      ? `(cd ${shellQuoted(image.workingFolder)} && exec ${image.command.map(shellQuoted).join(" ")})`
      : `/bin/sh -c -- ${shellQuoted(run ?? "")}`;
  return `${exporting(env)}exec 4>&2 2>&1
    {
      until veto_answer=$(/bin/sh -c -- ${shellQuoted(ready)} 2>&1 4>&-); do
        [ "$veto_answer" = "$veto_last" ] || printf '[ready] %s\\n' "$veto_answer"
        veto_last=$veto_answer
        sleep 0.05 2>/dev/null || sleep 1 2>/dev/null
      done
      printf ${shellQuoted(READY)} >&4
    } &
    ${start} 4>&- || exit
    # It has left a daemon behind, which would end with this shell.
    while kill -STOP $$; do :; done`;
}
