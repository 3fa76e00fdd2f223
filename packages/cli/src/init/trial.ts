import { type Manifest, parsePolicyFile, parseTask } from "@veto/core";
import type { LocalChecker } from "../reviews/local/checker.ts";
import { trialTask } from "../reviews/tasks/checkout.ts";
import { policyText } from "./policy-text.ts";
import type { Project } from "./project.ts";
import type { Proposal } from "./proposal.ts";

export interface Trial {
  /** The offered steps that passed are now among its steps. */
  proposal: Proposal;
  /** Its review. */
  manifest: Manifest;
  /** What the installer said, if bootstrap failed because it could not reach a server. */
  networkErrors: string[];
}

const NETWORK_ERROR = new RegExp(
  [
    "\\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|ENETUNREACH|E50[234])\\b|socket hang up", // Node
    "NewConnectionError|ProxyError|Connection aborted", // pip
    "dial tcp|proxyconnect tcp", // Go
    "spurious network error|Could(n't| not) resolve (host|proxy)", // Cargo and git
    "Could not transfer (artifact|metadata)|Could not (GET|HEAD) '|UnknownHostException", // Maven and Gradle
  ].join("|"),
);
const SHOWN_ERRORS = 3;

/** Reviews the project's commit under the proposal, with each offered step that passes there. */
export async function tryProposal(proposal: Proposal, project: Project, checker: LocalChecker): Promise<Trial> {
  const review = (tried: Proposal): Promise<Manifest> => {
    const policy = parsePolicyFile(Buffer.from(policyText(tried)));
    const task = { ...trialTask(project.root), base: project.commit, policy };
    return checker.review(parseTask(task));
  };
  const offered = Object.keys(proposal.offered ?? {});
  const first = await review(adopting(proposal, offered));
  const statusOf = (check: string): string | undefined => first.checks.find(({ name }) => name === check)?.status;
  if (proposal.bootstrap && statusOf("bootstrap") !== "pass")
    return { proposal, manifest: first, networkErrors: await networkErrorsOf(first, checker) };

  const passed = offered.filter((name) => statusOf(name) === "pass");
  const kept = adopting(proposal, passed);
  return { proposal: kept, manifest: passed.length < offered.length ? await review(kept) : first, networkErrors: [] };
}

function adopting({ steps, offered = {}, ...rest }: Proposal, names: string[]): Proposal {
  const those = (isAdopted: boolean): Proposal["steps"] =>
    Object.fromEntries(Object.entries(offered).filter(([name]) => names.includes(name) === isAdopted));
  return { ...rest, steps: { ...steps, ...those(true) }, offered: those(false) };
}

async function networkErrorsOf({ artifacts }: Manifest, { blobs }: LocalChecker): Promise<string[]> {
  const log = artifacts.bootstrap_log && (await blobs.get(artifacts.bootstrap_log));
  const lines = String(log ?? "").split(/[\r\n]+/);
  return [...new Set(lines.filter((line) => NETWORK_ERROR.test(line)))].slice(-SHOWN_ERRORS);
}
