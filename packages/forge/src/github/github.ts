import type { Octokit } from "@octokit/rest";
import { z } from "zod";
import { login } from "../answers.ts";
import type { Annotation, Forge, ForgeAccess, ForgeRepository } from "../contract.ts";
import { parseAnswer } from "../http.ts";
import { githubClients } from "./client.ts";
import { githubRepository, placeOf } from "./repository.ts";

const ANNOTATIONS_A_REQUEST = 50;

export function openGitHub(access: ForgeAccess): Forge {
  const clientFor = githubClients(access);
  const octokit = clientFor();
  if ("token" in access.credential) {
    return {
      whoami: async () => parseAnswer(login, (await octokit.users.getAuthenticated()).data),
      repository: (name) => githubRepository(name, async () => octokit),
    };
  }
  return {
    whoami: async () =>
      `${parseAnswer(z.object({ slug: z.string() }), (await octokit.apps.getAuthenticated()).data).slug}[bot]`,
    repository: (name) => appRepository(name, octokit, clientFor),
  };
}

/** Only an App can annotate, and make tokens. */
function appRepository(name: string, app: Octokit, clientFor: (installationId: number) => Octokit): ForgeRepository {
  const place = placeOf(name);
  const installationId = async (): Promise<number> => (await app.apps.getRepoInstallation(place)).data.id;
  let installed: Octokit | undefined;
  const client = async (): Promise<Octokit> => {
    installed ??= clientFor(await installationId());
    return installed;
  };
  return {
    ...githubRepository(name, client),
    async annotate(head, annotations, url) {
      const { checks } = await client();
      const outputOf = (from: number) => ({
        title: "Veto's findings",
        summary: "The status `veto` holds the answer, and the comment explains it.",
        annotations: annotations.slice(from, from + ANNOTATIONS_A_REQUEST).map(toGitHub),
      });
      const run = { name: "veto findings", head_sha: head, conclusion: "neutral", details_url: url } as const;
      const { data } = await checks.create({ ...place, ...run, output: outputOf(0) });
      for (let from = ANNOTATIONS_A_REQUEST; from < annotations.length; from += ANNOTATIONS_A_REQUEST) {
        await checks.update({ ...place, check_run_id: data.id, output: outputOf(from) });
      }
    },
    async mintReadToken() {
      const { data } = await app.apps.createInstallationAccessToken({
        installation_id: await installationId(),
        repositories: [place.repo],
        permissions: { contents: "read" },
      });
      return data.token;
    },
  };
}

function toGitHub({ file, line, level, title, message }: Annotation) {
  return { path: file, start_line: line, end_line: line, annotation_level: level, title, message };
}
