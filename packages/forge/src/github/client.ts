import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import type { ForgeAccess } from "../contract.ts";
import { asForgeError, forgeFetch } from "../http.ts";

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** The API's root, from the address of github.com, of an Enterprise Server, or of the API itself. */
export function apiRootOf(url: string): string {
  const { origin, hostname, pathname } = new URL(url);
  if (hostname === "github.com") return "https://api.github.com";
  return hostname.startsWith("api.") || pathname !== "/" ? url.replace(/\/+$/, "") : `${origin}/api/v3`;
}

/** Returns a maker of clients that share one rate limit. An App needs a client for each of its installations. */
export function githubClients({ url, credential }: ForgeAccess): (installationId?: number) => Octokit {
  const common = { baseUrl: apiRootOf(url), userAgent: "veto", log: SILENT, request: { fetch: forgeFetch() } };
  return (installationId) => {
    const octokit =
      "token" in credential
        ? new Octokit({ ...common, auth: credential.token })
        : new Octokit({
            ...common,
            authStrategy: createAppAuth,
            auth: {
              appId: credential.app_id,
              privateKey: credential.private_key,
              ...(installationId && { installationId }),
            },
          });
    octokit.hook.error("request", asForgeError);
    return octokit;
  };
}
