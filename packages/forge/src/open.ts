import { type ForgeKind, InputError } from "@veto/core";
import type { Forge, ForgeAccess } from "./contract.ts";

/** Loads only the client that this forge needs. */
export async function openForge(kind: ForgeKind, access: ForgeAccess): Promise<Forge> {
  if (kind === "github") return (await import("./github/github.ts")).openGitHub(access);
  const { url, credential } = access;
  if (!("token" in credential)) throw new InputError("only GitHub has Apps; give this forge a token");
  if (kind === "gitea") return (await import("./gitea/gitea.ts")).openGitea(url, credential.token);
  return (await import("./gitlab/gitlab.ts")).openGitLab(url, credential.token);
}
