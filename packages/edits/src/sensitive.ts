// Files whose effect no test can show, because they act in CI, in production or on an agent.
import type { Edit } from "./edit.ts";
import { isExample, isProse } from "./inert.ts";
import { altersOnlyComments } from "./meaning.ts";
import { onlyRenewsReleases } from "./releases.ts";

export interface SensitiveKind {
  /** Completes "This file is …". */
  what: string;
  paths: RegExp[];
  /** Tells a file of this kind that lies elsewhere, by its text. */
  content?: [path: RegExp, ...marks: RegExp[]];
  /** Even a comment or a number in it has an effect. */
  everyEditCounts?: boolean;
}

const SETTINGS = String.raw`\.(ya?ml|json|toml|conf|cfg|ini|env|tpl|j2|sh|service|xml|properties)$`;
const TEST_DATA = /(^|\/)(_*fixtures_*|testdata)\//;

const AGENTS: SensitiveKind = {
  what: "an agent's instructions or settings",
  everyEditCounts: true,
  paths: [
    /(^|\/)(AGENTS?|CLAUDE|GEMINI|QWEN|WARP|SKILL)(\.(local|override))?\.md$/i,
    /(^|\/)\.(claude|cursor|codex|gemini|windsurf|continue|roo|kiro|junie|amazonq|agents?|openhands|opencode|clinerules|devin)\//i,
    /(^|\/)(\.(cursor|windsurf|cline|roo)(rules|ignore)|\.aider[^/]*|\.?mcp\.json|opencode\.jsonc?)$/i,
    /^\.github\/(copilot-[^/]*$|(instructions|prompts|agents|chatmodes|skills)\/)/i,
  ],
};

const KINDS: SensitiveKind[] = [
  {
    what: "a CI workflow",
    paths: [
      /^\.(github|gitea|forgejo)\/(workflows|actions)\//i,
      /(^|\/)(action|\.gitlab-ci|[^/]*\.gitlab-ci|\.travis|\.drone|\.?appveyor|\.woodpecker|\.cirrus|azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild[^/]*|buildspec[^/]*)\.ya?ml$/i,
      /^\.(circleci|buildkite|woodpecker|tekton|teamcity|gitlab\/ci)\/|(^|\/)Jenkinsfile[^/]*$/i,
    ],
  },
  {
    what: "a rule of who must approve a change",
    paths: [
      /(^|\/)(CODEOWNERS|OWNERS(_ALIASES)?|\.mergify\.yml)$/,
      /^\.github\/(settings\.ya?ml$|mergify\.yml$|rulesets\/)/,
    ],
  },
  { what: "a setting of how git reads the repository", paths: [/(^|\/)\.(gitattributes|gitmodules|lfsconfig)$/] },
  {
    what: "a database migration",
    everyEditCounts: true,
    paths: [
      /(^|\/)(([\w-]+[_-])?migrations?|alembic\/versions|db\/(migrate|changelog)|flyway|liquibase)\/(?!.*__init__\.py$)(?=(.*\/)?[vV]?\d|.*\.(sql|py|rb|php|cs|xml|ya?ml)$)/i,
      /(^|\/)([VUR][\d._]*__[^/]*|[^/]*\.(up|down)|drizzle\/[^/]*)\.sql$/,
    ],
  },
  {
    what: "a container's definition",
    paths: [
      /(^|\/)([^/]*\.)?(Docker|Container)file(\.(?![cm]?[jt]sx?$|py$|go$|rs$)[^/]*)?$/i,
      /(^|\/)((docker-)?compose([.-][^/]*)?\.ya?ml|\.dockerignore|docker-bake\.\w+|(docker-)?entrypoint\.sh)$|(^|\/)\.devcontainer(\/|\.json$)/i,
    ],
  },
  {
    what: "part of the deployment or the infrastructure",
    paths: [
      /\.(tf|tfvars|tf\.json|hcl|bicep|nomad)$/i,
      new RegExp(
        `^(?!(.*/)?(src|lib)/)(.*/)?(deploy(ments?)?|k8s|kubernetes|helm|charts|kustomize|infra(structure)?|terraform|ansible|cloudformation|\\.ebextensions)/.*${SETTINGS}`,
        "i",
      ),
      /(^|\/)(Procfile|Caddyfile|Vagrantfile|nginx[^/]*\.conf|(fly|netlify|wrangler|railway)\.toml|(vercel|firebase|cdk|wrangler)\.jsonc?|(serverless|render|skaffold|kustomization|helmfile|Chart|Pulumi(\.[^/]+)?)\.ya?ml)$/,
    ],
    content: [/\.ya?ml$/i, /^(apiVersion|AWSTemplateFormatVersion):/m, /^(kind|Resources):/m],
  },
];

/** What makes the file sensitive, whatever the edit. */
export function sensitiveKind({ path, before = "", after = "" }: Edit): SensitiveKind | undefined {
  const isOf = ({ paths, content: [name, ...marks] = [/^$/] }: SensitiveKind): boolean =>
    paths.some((pattern) => pattern.test(path)) ||
    (name.test(path) && [before, after].some((text) => marks.every((mark) => mark.test(text))));
  if (isOf(AGENTS)) return AGENTS;
  if (isProse(path)) return undefined;
  const kind = KINDS.find(isOf);
  // A forge and git obey their own files wherever they lie.
  const isObeyed = /^\.|(^|\/)(\.git\w+|CODEOWNERS)$/.test(path);
  return (TEST_DATA.test(path) || isExample(path)) && !isObeyed ? undefined : kind;
}

/** Why this edit of a sensitive file needs no reader, if it needs none. */
export function whyRoutine(edit: Edit, { everyEditCounts }: SensitiveKind): string | undefined {
  if (everyEditCounts) return undefined;
  if (altersOnlyComments(edit)) return "it alters only comments and layout";
  return onlyRenewsReleases(edit) ? "it only names other releases of what it already used" : undefined;
}
