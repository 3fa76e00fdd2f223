import type { Octokit } from "@octokit/rest";
import { z } from "zod";
import { login, unarchivedSchema } from "../answers.ts";
import { type Annotation, type Forge, type ForgeAccess, type ForgeRepository, isSameLogin } from "../contract.ts";
import { parseAnswer, remembered } from "../http.ts";
import { githubClients, RepositoryApi } from "./client.ts";
import { githubGate } from "./gate.ts";
import { githubRepository } from "./repository.ts";

const ANNOTATIONS_A_REQUEST = 50;

export function openGitHub(access: ForgeAccess): Forge {
  const { credential } = access;
  const clientFor = githubClients(access);
  return "token" in credential ? openWithToken(clientFor(), credential.token) : openAsApp(clientFor, credential.app_id);
}

function openWithToken(octokit: Octokit, token: string): Forge {
  const user = remembered(async () => (await octokit.users.getAuthenticated()).data);
  const whoami = async (): Promise<string> => parseAnswer(login, await user());
  return {
    whoami,
    // This is the one list that has the private repositories of users and of organisations alike.
    repositories: async (owner) => ownedBy(owner, await octokit.paginate("GET /user/repos", { per_page: 100 })),
    repository(name) {
      const api = new RepositoryApi(name, async () => octokit);
      const actor = async () => ({ type: "User", id: (await user()).id, name: await whoami() }) as const;
      return { ...githubRepository(api), gate: githubGate(api, actor), writeToken: async () => token };
    },
  };
}

function openAsApp(clientFor: (installationId?: number) => Octokit, appId: number): Forge {
  const { apps } = clientFor();
  const slug = remembered(
    async () => parseAnswer(z.object({ slug: z.string() }), (await apps.getAuthenticated()).data).slug,
  );
  return {
    whoami: async () => `${await slug()}[bot]`,
    async repositories(username) {
      const installed = clientFor((await apps.getUserInstallation({ username })).data.id);
      return ownedBy(username, await installed.paginate("GET /installation/repositories", { per_page: 100 }));
    },
    repository(name) {
      const installationId = remembered(
        async (): Promise<number> => (await apps.getRepoInstallation(api.place)).data.id,
      );
      const api: RepositoryApi = new RepositoryApi(name, async () => clientFor(await installationId()));
      return {
        ...githubRepository(api),
        gate: githubGate(api, async () => ({ type: "Integration", id: appId, name: await slug() })),
        annotate: annotator(api),
        writeToken: async () =>
          parseAnswer(z.object({ token: z.string() }), await (await api.client()).auth({ type: "installation" })).token,
        async mintReadToken() {
          const { data } = await apps.createInstallationAccessToken({
            installation_id: await installationId(),
            repositories: [api.place.repo],
            permissions: { contents: "read" },
          });
          return data.token;
        },
      };
    },
  };
}

function ownedBy(owner: string, repositories: unknown): string[] {
  return parseAnswer(unarchivedSchema, repositories).filter((name) => isSameLogin(name.split("/")[0] ?? "", owner));
}

/** Only an App can annotate. */
function annotator({ place, client }: RepositoryApi): NonNullable<ForgeRepository["annotate"]> {
  return async (head, annotations, url) => {
    const { checks } = await client();
    const outputFrom = (from: number) => ({
      title: "Veto's findings",
      summary: "The status `veto` holds the answer, and the comment explains it.",
      annotations: annotations.slice(from, from + ANNOTATIONS_A_REQUEST).map(toGitHub),
    });
    const run = { name: "veto findings", head_sha: head, conclusion: "neutral", details_url: url } as const;
    const { data } = await checks.create({ ...place, ...run, output: outputFrom(0) });
    for (let from = ANNOTATIONS_A_REQUEST; from < annotations.length; from += ANNOTATIONS_A_REQUEST) {
      await checks.update({ ...place, check_run_id: data.id, output: outputFrom(from) });
    }
  };
}

function toGitHub({ file, line, level, title, message }: Annotation) {
  return { path: file, start_line: line, end_line: line, annotation_level: level, title, message };
}
