import { resolve } from "node:path";
import type { VetoClient } from "@veto/client";
import { tokenFromEnv } from "@veto/client";
import { type Confidence, commandSchema, InputError, repoSchema, validate } from "@veto/core";
import { type History, logFormat, type Scan, statePathFor } from "@veto/scanner";
import type { Io } from "../io.ts";
import type { FormatFlags } from "../reviews/output/print.ts";
import { absoluteRepo } from "../reviews/tasks/files.ts";

export interface ScanFlags extends FormatFlags {
  manifests?: boolean;
  local?: boolean;
  repo?: string;
  since?: number;
  field?: string[];
  level?: string;
  minCount: number;
  budget: number;
  submit?: boolean;
  minConfidence?: Confidence;
  head?: string;
  reproduce?: string;
  wait?: boolean;
  every?: number;
  port: number;
  host: string;
}

export function readsManifests(files: string[], flags: ScanFlags): boolean {
  return files.length === 0 || flags.manifests === true;
}

/** A flag that would have no effect is refused, so that nobody relies on it. */
export function checkFlags(files: string[], flags: ScanFlags): void {
  const { submit, every, wait, head, reproduce, minConfidence } = flags;
  if (!submit && (wait ?? head ?? reproduce ?? minConfidence) !== undefined) {
    throw new InputError("--wait, --head, --reproduce and --min-confidence need --submit");
  }
  if (every !== undefined && (wait || files.includes("-"))) {
    throw new InputError("--every can neither --wait nor read stdin");
  }
  if (submit && files.length > 0 && flags.repo === undefined) {
    throw new InputError("--submit needs --repo, since a log does not choose the repository whose tests are run");
  }
  if (reproduce !== undefined) validate(commandSchema, reproduce, "--reproduce");
}

export async function toScan(
  files: string[],
  flags: ScanFlags,
  io: Io,
  { client, history = client }: { client?: VetoClient | undefined; history?: History },
): Promise<Scan> {
  const { minCount, budget, head, reproduce, minConfidence = "medium" } = flags;
  const repo = flags.repo === undefined ? undefined : validate(repoSchema, absoluteRepo(flags.repo, io.cwd), "--repo");
  const format = logFormat(flags.field, flags.level);
  const manifests = readsManifests(files, flags);
  const paths = files.map((file) => resolve(io.cwd, file)).sort();
  const identity = { paths, manifests, repo, head, field: flags.field, level: flags.level, url: client?.url };
  // The token stands for the tenant: asking the producer would keep a service from starting while that is down.
  const token = client && (await tokenFromEnv(io.env));
  const remembers = flags.submit || flags.every !== undefined;
  return {
    sources: {
      files,
      cwd: io.cwd,
      stdin: io.stdin,
      format,
      repo,
      maxAgeMs: flags.since,
      history: manifests ? history : undefined,
    },
    minCount,
    budget,
    statePath: remembers ? statePathFor(io.env, { ...identity, token }) : undefined,
    submit: client && flags.submit ? { client, repo, head, reproduce, minConfidence, env: io.env } : undefined,
  };
}
