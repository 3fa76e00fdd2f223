import { InputError } from "../errors.ts";

/** Each needs a body as long as its issuer's, so that `npm_config_cache` or `hf_download` is not taken for one. */
const TOKENS: [issuer: string, pattern: RegExp][] = [
  ["GitHub", /\b(?:gh[pousr]_[A-Za-z\d]{20}|github_pat_\w{20})/],
  ["GitLab", /\bgl(?:pat|dt|cbt|rt|ptt)-[\w-]{20}/],
  ["npm", /\bnpm_[A-Za-z\d]{20}/],
  ["PyPI", /\bpypi-Ag[\w-]{20}/],
  ["RubyGems", /\brubygems_[a-f\d]{40}/],
  ["Docker Hub", /\bdckr_[po]at_[\w-]{20}/],
  ["AWS", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/],
  ["Google", /\bAIza[\w-]{35}/],
  ["Slack", /\bxox[abprs]-\d[\w-]{15}/],
  ["Stripe", /\b[sr]k_live_[A-Za-z\d]{20}/],
  ["Hugging Face", /\bhf_[A-Za-z\d]{30}/],
  ["OpenAI", /\bsk-(?:proj|svcacct)-[\w-]{20}/],
  ["Anthropic", /\bsk-ant-[\w-]{20}/],
  ["Veto", /\bveto_(?:operator|[a-f\d]{16})_[\w-]{43}/],
];

/** The fields that reach a shell. A test's name or a path may well hold a made-up token. */
const COMMAND_FIELDS = ["run", "select", "ready"];
const COMMAND_SECTIONS = ["env", "commands"];

export interface WrittenToken {
  path: string[];
  /** Says what to do, and does not hold the token. */
  message: string;
}

/** The commands and variables of a policy that hold a token of a well-known prefix. */
export function tokensWrittenIn(value: unknown, path: string[] = []): WrittenToken[] {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([field, member]) => tokensWrittenIn(member, [...path, field]));
  }
  const reachesShell = COMMAND_FIELDS.includes(path.at(-1) ?? "") || COMMAND_SECTIONS.includes(path.at(-2) ?? "");
  const [issuer] = (typeof value === "string" && reachesShell && TOKENS.find(([, token]) => token.test(value))) || [];
  const advice = "Revoke it, store a new one with `veto secret set`, and name that in bootstrap.secrets";
  return issuer
    ? [{ path, message: `holds a token for ${issuer}, and a policy is signed into every manifest. ${advice}` }]
    : [];
}

/** Throws InputError. */
export function assertNoToken(policy: unknown, what: string): void {
  const [token] = tokensWrittenIn(policy);
  if (token) throw new InputError(`${what}: ${token.path.join(".")}: ${token.message}`);
}
