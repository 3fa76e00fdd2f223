import { shellQuoted } from "@veto/core";
import type { Command, Execution, Sandbox } from "@veto/sandbox";
import type { JsonObject } from "../python/json.ts";
import { Clip } from "./clip.ts";
import type { Host } from "./host.ts";
import type { MacTask } from "./task.ts";
import { listOf, statusOf, textOf } from "./values.ts";

const TIMED_OUT = 124;
const KILLED = 137;
const LOG_BYTES_SHOWN = 4000;
/** Node's timers hold no more. */
const MAX_MS = 2 ** 31 - 1;

/** What mac records of one command. */
export interface CommandResult extends JsonObject {
  returncode: number;
}

export async function runBootstrap(
  bootstrap: NonNullable<MacTask["bootstrap"]>,
  tree: Sandbox,
  host: Host,
): Promise<CommandResult> {
  const { command } = bootstrap;
  const creates = listOf(bootstrap.creates).map(textOf).filter(Boolean);
  const missing = await missingAmong(creates, tree, host);
  if (creates.length > 0 && missing.length === 0) {
    return { command, creates, returncode: 0, status: "skipped", reason: "declared bootstrap outputs already exist" };
  }
  const clips = { stdout: new Clip(), stderr: new Clip() };
  const execution = await tree.run({
    ...underBash(command, host),
    network: host.network,
    timeoutMs: limitMs("MAC_WORKER_REPOSITORY_BOOTSTRAP_TIMEOUT", host) ?? testLimitMs(host),
    onOutput: (chunk, stream) => clips[stream].add(chunk),
  });
  return {
    ...stepOf(command, execution),
    creates,
    missing_before: missing,
    stdout: clips.stdout.end(),
    stderr: clips.stderr.end(),
    duration_ms: Math.round(execution.durationMs),
    error: execution.ending === "timeout" ? "bootstrap command timed out" : undefined,
  };
}

export async function runTests(command: string, tree: Sandbox, host: Host): Promise<CommandResult> {
  const stallMs = limitMs("MAC_TEST_STALL_TIMEOUT", host) ?? 300_000;
  const execution = await tree.run({ ...underBash(command, host), stallMs });
  const step = stepOf(command, execution);
  if (step.returncode !== 0) {
    const log = execution.log.subarray(-LOG_BYTES_SHOWN).toString().trimEnd();
    host.note(`the tests failed with ${step.returncode} (${execution.ending})${log && `:\n${log}`}`);
  }
  return step;
}

/** Asks inside the sandbox, since a link that leads somewhere on the host may lead nowhere in there. */
async function missingAmong(paths: string[], tree: Sandbox, host: Host): Promise<string[]> {
  if (paths.length === 0) return [];
  const words = paths.map(shellQuoted).join(" ");
  const script = `for path in ${words}; do [ -e "$path" ] && printf y || printf n; done`;
  const { stdout } = await tree.run({ ...underBash(script, host), capture: { stdout: paths.length } });
  const answers = stdout?.bytes.toString() ?? "";
  return paths.filter((_, position) => answers[position] !== "y");
}

function underBash(run: string, host: Host): Command {
  return { run, shell: "bash", timeoutMs: testLimitMs(host), limits: host.limits, signal: host.signal };
}

function stepOf(command: string, { ending, exitCode }: Execution): CommandResult {
  const stopped = ending === "timeout" || ending === "stalled" ? TIMED_OUT : KILLED;
  const returncode = ending === "exited" ? (exitCode ?? KILLED) : stopped;
  return { command, returncode, status: statusOf(returncode === 0) };
}

function testLimitMs(host: Host): number {
  return limitMs("MAC_WORKER_REPOSITORY_TEST_TIMEOUT", host) ?? 1_800_000;
}

/** As in mac, anything but a positive number of seconds means the default. */
function limitMs(name: string, { env }: Host): number | undefined {
  const seconds = Number(env[name]);
  return seconds > 0 ? Math.min(Math.ceil(seconds * 1000), MAX_MS) : undefined;
}
