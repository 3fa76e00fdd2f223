import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { ForgeKind } from "@veto/core";
import { z } from "zod";
import { COMMENT_MARK } from "./comment/mark.ts";

/** Where something may have changed. Nothing else of a delivery is believed: the truth is read from the forge. */
export interface Hint {
  repository: string;
  /** Without it, a branch or a merge group has moved. */
  pull?: number;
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

const likeGitHub = z
  .object({
    action: z.string().optional(),
    repository: z.object({ full_name: z.string() }),
    pull_request: numbered,
    issue: numbered,
    comment: z.object({ body: z.string().nullish() }).nullish(),
  })
  .transform(({ action, repository, pull_request, issue, comment }) => {
    if (issue && !issue.pull_request) return undefined;
    if (action !== "deleted" && comment?.body?.startsWith(COMMENT_MARK)) return undefined;
    return { repository: repository.full_name, pull: (pull_request ?? issue)?.number };
  });

const likeGitLab = z
  .object({
    object_kind: z.string(),
    project: z.object({ path_with_namespace: z.string() }),
    object_attributes: z.object({ iid: z.int().optional(), note: z.string().optional() }).optional(),
    merge_request: z.object({ iid: z.int() }).nullish(),
  })
  .transform(({ object_kind, project, object_attributes, merge_request }) => {
    if (object_kind === "note" && (!merge_request || object_attributes?.note?.startsWith(COMMENT_MARK)))
      return undefined;
    const pull = object_kind === "merge_request" ? object_attributes?.iid : merge_request?.iid;
    return { repository: project.path_with_namespace, pull };
  });

/** Undefined for a delivery that calls for nothing, such as the echo of Veto's own comment. */
export function hintIn(kind: ForgeKind, payload: unknown): Hint | undefined {
  return (kind === "gitlab" ? likeGitLab : likeGitHub).safeParse(payload).data;
}
