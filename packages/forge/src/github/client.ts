import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { clipped, messageOf } from "@veto/core";
import { z } from "zod";
import type { ForgeAccess } from "../contract.ts";
import { ForgeError, forgeFetch, parseAnswer } from "../http.ts";
import { thriftyFetch } from "./thrifty-fetch.ts";

const API_VERSION = "2022-11-28";
const PER_PAGE = 100;
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** The API's root, from the address of github.com, of a ghe.com tenant, of an Enterprise Server, or of the API itself. */
export function apiRootOf(url: string): string {
  const { origin, hostname, pathname } = new URL(url);
  if (hostname.startsWith("api.")) return url.replace(/\/+$/, "");
  if (hostname === "github.com" || hostname.endsWith(".ghe.com")) return `https://api.${hostname}`;
  return pathname === "/" ? `${origin}/api/v3` : url.replace(/\/+$/, "");
}

/** Returns the client of an App's installation, or with no id that of the token or the App. Each has its own rate limit. */
export function githubClients({ url, credential }: ForgeAccess): (installationId?: number) => Octokit {
  const asApp = forgeFetch();
  const clients = new Map<number | undefined, Octokit>();
  function create(installationId: number | undefined): Octokit {
    const own = thriftyFetch();
    // An installation's client makes its tokens as the App.
    const send: typeof fetch = (to, init) => (/\/access_tokens$/.test(String(to)) ? asApp : own)(to, init);
    const common = { baseUrl: apiRootOf(url), userAgent: "veto", log: SILENT, request: { fetch: send } };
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
    octokit.hook.before(
      "request",
      ({ headers }) => void Object.assign(headers, { "x-github-api-version": API_VERSION }),
    );
    // This runs after the App's own hook, which recovers from a wrong clock and from a token that is not yet known.
    octokit.hook.error("request", asForgeError);
    return octokit;
  }
  return (installationId) => {
    const client = clients.get(installationId) ?? create(installationId);
    clients.set(installationId, client);
    return client;
  };
}

const refusalSchema = z.object({ response: z.object({ status: z.int() }) });

/** Octokit wraps what its `fetch` throws. Its message for a refusal includes GitHub's `errors`. */
function asForgeError(error: Error): never {
  if (error.cause instanceof ForgeError) throw error.cause;
  const message = messageOf(error).replace(/ - https:\S+$/, "");
  throw new ForgeError(clipped(message, 300), refusalSchema.safeParse(error).data?.response.status);
}

/** GitHub's API, for one repository. In a route, `~` stands for the repository's path. */
export class RepositoryApi {
  readonly place: { owner: string; repo: string };
  readonly client: () => Promise<Octokit>;

  constructor(name: string, client: () => Promise<Octokit>) {
    const [owner = "", repo = ""] = name.split("/");
    this.place = { owner, repo };
    this.client = client;
  }

  async call<Schema extends z.ZodType>(schema: Schema, route: string, parameters = {}): Promise<z.output<Schema>> {
    return parseAnswer(schema, (await (await this.client()).request(...this.#expand(route, parameters))).data);
  }

  async send(route: string, parameters: object): Promise<void> {
    await this.call(z.unknown(), route, parameters);
  }

  async list<Schema extends z.ZodType>(schema: Schema, route: string, parameters = {}): Promise<z.output<Schema>> {
    const request = this.#expand(route, { ...parameters, per_page: PER_PAGE });
    return parseAnswer(schema, await (await this.client()).paginate(...request));
  }

  #expand(route: string, parameters: object): [string, Record<string, unknown>] {
    return [route.replace("~", "/repos/{owner}/{repo}"), { ...(route.includes("~") && this.place), ...parameters }];
  }
}
