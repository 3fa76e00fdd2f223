import { type VetoClient, VetoError } from "@veto/client";
import {
  type Confidence,
  InputError,
  localPathOf,
  normalizeRepo,
  type ReviewStatus,
  sha256,
  type TaskInput,
} from "@veto/core";
import { confidenceOf, type Group, isAtLeast } from "../tally/group.ts";
import { currentCommit, defaultBranch } from "./commit.ts";
import { failureLine } from "./failure-line.ts";

export interface FilingOptions {
  /** For findings whose source names no repository. */
  repo?: string | undefined;
  head?: string | undefined;
  /** A person's command, in place of the policy's tests. */
  reproduce?: string | undefined;
  minConfidence: Confidence;
  env: NodeJS.ProcessEnv;
}

export type Filing =
  /** `known`: it was filed before, for this commit or with no sighting since. */
  | { status: "filed" | "known"; task: string; commit: string; outcome?: string | undefined }
  /** `skipped`: it is not fit to be filed. `refused`: it is, and could not be. */
  | { status: "skipped" | "refused"; reason: string };

/** A refusal of one task, as opposed to a fleet that takes none. */
const REFUSALS = [400, 403, 413];

/** Files the findings of one cycle. */
export class Filer {
  readonly #client: VetoClient;
  readonly #options: FilingOptions;
  readonly #signal: AbortSignal | undefined;
  readonly #branches = new Map<string, Promise<string | undefined>>();
  readonly #commits = new Map<string, Promise<string>>();

  constructor(client: VetoClient, options: FilingOptions, signal?: AbortSignal) {
    this.#client = client;
    this.#options = options;
    this.#signal = signal;
  }

  /** What stands in the way of filing, as far as it is known without asking anyone. */
  obstacleTo(group: Group): Filing | undefined {
    const { filed, count, source } = group;
    const { minConfidence, repo } = this.#options;
    const skipped = (reason: string): Filing => ({ status: "skipped", reason });
    // Otherwise every later commit would bring back a fault that was dismissed.
    if (filed?.count === count)
      return { status: "known", task: filed.task, commit: filed.commit, outcome: filed.outcome };
    if (source === "environment") return skipped("a fault of the fleet, which no commit can reproduce");
    if (!isAtLeast(confidenceOf(group), minConfidence)) return skipped(`below --min-confidence ${minConfidence}`);
    if (source !== "test" && !group.lead.symptom) return skipped("it has no words that could serve as a symptom");
    return (group.repo ?? repo) === undefined ? skipped("no --repo was given") : undefined;
  }

  async file(group: Group): Promise<Filing> {
    const repo = group.repo ?? this.#options.repo ?? "";
    try {
      const commit = await this.#commitFor(group, repo);
      const ownTask = `finding-${group.id}-${commit.slice(0, 12)}-${sha256(normalizeRepo(repo)).slice(-6)}`;
      // A group that was renamed keeps the task that it was filed under for this commit.
      const task = group.filed?.commit === commit ? group.filed.task : ownTask;
      const existing = await statusOf(this.#client, task, this.#signal);
      const filed = !existing && (await this.#submit(await this.#taskFor(group, task, repo, commit)));
      const outcome = existing?.manifest?.outcome;
      group.filed = { task, commit, count: group.count, outcome };
      return { status: filed ? "filed" : "known", task, commit, outcome };
    } catch (error) {
      const refused =
        error instanceof InputError || (error instanceof VetoError && REFUSALS.includes(error.status ?? 0));
      if (refused) return { status: "refused", reason: error.message };
      throw error;
    }
  }

  /** A scanner with no access to the repository takes the last base that a review of it used. */
  #commitFor({ lead }: Group, repo: string): Promise<string> {
    const { head, env } = this.#options;
    const commit = this.#commits.get(repo) ?? currentCommit(repo, head, { env, signal: this.#signal });
    this.#commits.set(repo, commit);
    return commit.catch((error: unknown) => {
      if (error instanceof InputError && head === undefined && lead.base) return lead.base;
      throw error;
    });
  }

  /** The default branch by name, so that a finding gets the policy which that branch has when the review runs. */
  #baseFor({ lead }: Group, repo: string): Promise<string | undefined> {
    const branch = this.#branches.get(repo) ?? defaultBranch(repo, { env: this.#options.env, signal: this.#signal });
    this.#branches.set(repo, branch);
    return branch.catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return localPathOf(repo) === undefined ? "HEAD" : lead.base;
    });
  }

  async #taskFor(group: Group, id: string, repo: string, head: string): Promise<TaskInput> {
    const { signature: title, evidence, lead } = group;
    const { reproduce } = this.#options;
    const symptom = (await this.#symptomFromLog(group)) ?? lead.symptom;
    return {
      kind: "finding",
      id,
      repo,
      head,
      base: await this.#baseFor(group, repo),
      priority: "low",
      policy: lead.policy,
      finding: { title, confidence: confidenceOf(group), reproduce, symptom, evidence },
      labels: { finding: group.id, source: group.source },
    };
  }

  async #symptomFromLog({ lead: { test } }: Group): Promise<string | undefined> {
    if (!test?.log) return undefined;
    const log = await this.#client.blob(test.log, { signal: this.#signal }).catch(unlessStatus(404));
    return log && failureLine(log, test.name);
  }

  /** False if another scanner has just filed it, with other evidence. */
  async #submit(task: TaskInput): Promise<boolean> {
    return (await this.#client.submit(task, { signal: this.#signal }).catch(unlessStatus(409))) !== undefined;
  }
}

/** Undefined for a task that the fleet does not know. */
export function statusOf(client: VetoClient, task: string, signal?: AbortSignal): Promise<ReviewStatus | undefined> {
  return client.get(task, { signal }).catch(unlessStatus(404));
}

function unlessStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof VetoError && error.status === status)) throw error;
  };
}
