import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { ForgeKind } from "@veto/core";
import { z } from "zod";
import { commandsIn } from "./commands.ts";
import { isSameLogin } from "./contract.ts";

/** Where something may have changed. Nothing else of a delivery is believed: the truth is read from the forge. */
export interface Hint {
  repository: string;
  pull?: number | undefined;
  /** This commit has a new status, or a new pipeline. */
  head?: string | undefined;
  /** GitHub's own merge queue has moved. With none of these three, a branch has. */
  mergeGroup?: boolean | undefined;
}

export function isSignedHook(kind: ForgeKind, secret: string, headers: IncomingHttpHeaders, body: Buffer): boolean {
  const signature = createHmac("sha256", secret).update(body).digest("hex");
  const [given, expected] = {
    gitea: [headers["x-gitea-signature"], signature],
    github: [headers["x-hub-signature-256"], `sha256=${signature}`],
    // GitLab sends the secret itself.
    gitlab: [headers["x-gitlab-token"], secret],
  }[kind];
  const hashOf = (text: unknown): Buffer => createHash("sha256").update(String(text)).digest();
  return typeof given === "string" && timingSafeEqual(hashOf(given), hashOf(expected));
}

const numbered = z.object({ number: z.int(), pull_request: z.unknown().optional() }).nullish();

interface Delivery {
  hint: Hint;
  /** Who wrote the comment or the status that it is about. */
  writer: string | undefined;
  text?: string | null | undefined;
}

const likeGitHub = z
  .object({
    repository: z.object({ full_name: z.string() }),
    sender: z.object({ login: z.string() }).nullish(),
    pull_request: numbered,
    issue: numbered,
    comment: z.object({ body: z.string().nullish() }).nullish(),
    context: z.string().optional(),
    sha: z.string().optional(),
    ref: z.string().optional(),
    merge_group: z.unknown().optional(),
  })
  .transform(({ repository, sender, pull_request, issue, comment, context, sha, ref, merge_group }) => {
    if (issue && !issue.pull_request) return undefined;
    const hint: Hint = { repository: repository.full_name, pull: (pull_request ?? issue)?.number };
    if (context !== undefined) hint.head = sha;
    if (merge_group || ref?.startsWith("refs/heads/gh-readonly-queue/")) hint.mergeGroup = true;
    return { hint, writer: comment || context !== undefined ? sender?.login : undefined, text: comment?.body };
  });

const likeGitLab = z
  .object({
    object_kind: z.string(),
    project: z.object({ path_with_namespace: z.string() }),
    user: z.object({ username: z.string() }).nullish(),
    object_attributes: z
      .object({ iid: z.int().nullish(), sha: z.string().nullish(), note: z.string().optional() })
      .optional(),
    merge_request: z.object({ iid: z.int() }).nullish(),
  })
  .transform(({ object_kind: kind, project, user, object_attributes: attributes, merge_request }) => {
    if (kind === "note" && !merge_request) return undefined;
    const pull = (kind === "merge_request" ? attributes?.iid : merge_request?.iid) ?? undefined;
    const hint: Hint = { repository: project.path_with_namespace, pull };
    if (kind === "pipeline") hint.head = attributes?.sha ?? undefined;
    return { hint, writer: kind === "note" ? user?.username : undefined, text: attributes?.note };
  });

/** Undefined for a delivery that calls for nothing, such as the echo of a comment or a status by Veto's `account`. */
export function hintIn(kind: ForgeKind, payload: unknown, account: string): Hint | undefined {
  const delivery: Delivery | undefined = (kind === "gitlab" ? likeGitLab : likeGitHub).safeParse(payload).data;
  if (!delivery?.writer || !isSameLogin(delivery.writer, account)) return delivery?.hint;
  // The account may be a person's own, who also gives commands.
  return commandsIn(delivery.text ?? "").length > 0 ? delivery.hint : undefined;
}
