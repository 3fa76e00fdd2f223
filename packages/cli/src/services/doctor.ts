import { DEFAULT_POLICY, messageOf } from "@veto/core";
import {
  Connection,
  describeAddress,
  MISSING_REDIS,
  readSettings,
  redisAddress,
  type Settings,
  within,
} from "@veto/fleet";
import { checkGitVersion } from "@veto/git";
import { findProgram } from "@veto/installation";
import { findStrace, openSandbox, sandboxOptions } from "@veto/sandbox";
import { openStore, storeLocation } from "@veto/store";
import { probeDisk } from "@veto/worker";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { jsonOption } from "../options.ts";
import { hanging, printJson, printLines } from "../reviews/output/lines.ts";

/** Says what it found, or throws what is wrong. */
type Examine = (settings: Settings, env: NodeJS.ProcessEnv) => Promise<string>;

const PATIENCE_MS = 20_000;

const EXAMINATIONS: Record<string, { examine: Examine; fix: string }> = {
  git: { examine: examineGit, fix: "Install git 2.38 or later, as with `apt-get install git`." },
  sandbox: {
    examine: examineSandbox,
    fix: "docs/reference/sandbox.md says what bubblewrap needs on each kind of host.",
  },
  images: { examine: examineImages, fix: "Install them, as with `apt-get install skopeo umoci`." },
  services: {
    examine: examineServices,
    fix: "Install util-linux, for nsenter. docs/how-to/environment.md has the details.",
  },
  reuse: { examine: examineReuse, fix: "docs/explanation/reuse.md says what watching a command needs." },
  redis: { examine: examineRedis, fix: "Check VETO_REDIS_URL, or unset it to let `veto up` run a Redis of its own." },
  store: { examine: examineStore, fix: "Check VETO_STORE and, for S3, the AWS_ settings and the bucket." },
  disk: { examine: examineDisk, fix: "Run `veto gc`, or move VETO_DATA to a larger disk." },
};

export function doctorCommand(command: Command, io: Io): void {
  command.addOption(jsonOption()).action((options) => doctor(options, io).then(io.setExitCode));
}

async function doctor({ json }: { json?: boolean }, io: Io): Promise<number> {
  const settings = readSettings(io.env);
  const checks = await Promise.all(
    Object.entries(EXAMINATIONS).map(([name, { examine, fix }]) =>
      within(PATIENCE_MS, examine(settings, io.env)).then(
        (message) => ({ name, ok: true, message, fix: undefined }),
        (error: unknown) => ({ name, ok: false, message: messageOf(error), fix }),
      ),
    ),
  );
  const ok = checks.every((check) => check.ok);
  const lines = checks.map(({ name, ok, message, fix = "" }) =>
    hanging(`${ok ? "✓" : "✗"} ${name.padEnd(9)}`, `${message}\n${fix}`),
  );
  if (json) printJson(io, { ok, checks });
  else printLines(io, lines);
  return ok ? 0 : 1;
}

async function examineGit(_settings: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  if (!findProgram("git", env)) throw new Error("git is not on PATH");
  return `git version ${await checkGitVersion(env)}`;
}

async function examineSandbox(_settings: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  const { kind, overlays, enforcement } = await openSandbox(sandboxOptions(env));
  const limits = Object.entries(enforcement).map(([limit, means]) => `${limit}: ${means}`);
  const trees = overlays
    ? "with overlays"
    : "without overlays, so each tree is copied (docs/reference/sandbox.md says what they need)";
  return `${kind}, ${trees}\n${limits.join(", ")}`;
}

/** Only a worker that the operator allows some images needs the tools. */
async function examineImages({ allowedImages = [] }: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  const missing = ["skopeo", "umoci"].filter((name) => !findProgram(name, env));
  const lack = `${missing.join(" and ")} not found, so a policy cannot use an image`;
  if (missing.length > 0 && allowedImages.length > 0) throw new Error(lack);
  if (missing.length > 0) return lack;
  return `skopeo and umoci are installed; VETO_ALLOWED_IMAGES is ${allowedImages.join(", ") || "not set"}`;
}

async function examineServices(_settings: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  const driver = await openSandbox(sandboxOptions(env)).catch(() => undefined);
  if (!driver) return "not tried, since they need the sandbox";
  const loopback = await driver.openLoopback();
  const sandbox = await driver.open({ layers: [] });
  try {
    await sandbox.run({ run: ":", loopback, timeoutMs: PATIENCE_MS, limits: DEFAULT_POLICY.limits });
    return "commands can share a private loopback, as services and a networked bootstrap need";
  } finally {
    loopback.close();
    await sandbox.dispose();
  }
}

/** Reviews work without it, at a higher cost. */
async function examineReuse(_settings: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  const bwrap = findProgram("bwrap", env);
  if (bwrap && (await findStrace(bwrap, env))) return "strace can watch what commands read";
  return "strace is not installed or may not trace, so results are reused only for the very same tree";
}

async function examineRedis(settings: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  if (settings.redisUrl === undefined) {
    const program = findProgram("redis-server", env);
    if (!program) throw new Error(MISSING_REDIS);
    return `\`veto up\` runs its own, with ${program}`;
  }
  const connection = new Connection(redisAddress(settings));
  try {
    await connection.settle();
    await connection.probe();
    await connection.probeSpace();
    return [
      describeAddress(connection.address),
      ...((await connection.isPersistent()) ? [] : ["A restart would lose the tasks in flight: set appendonly yes."]),
      ...((await connection.isOpenToNetwork())
        ? ["It needs no password, so workers refuse a networked bootstrap."]
        : []),
    ].join("\n");
  } finally {
    connection.redis.disconnect();
  }
}

async function examineStore(_settings: Settings, env: NodeJS.ProcessEnv): Promise<string> {
  const store = await openStore(storeLocation(env), env);
  await store.probe().finally(() => store.close());
  return store.location;
}

async function examineDisk(settings: Settings): Promise<string> {
  await probeDisk(settings);
  return `${settings.dataFolder} has room`;
}
