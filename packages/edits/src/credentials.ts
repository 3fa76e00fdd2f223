// Finds what looks like a credential, by secretlint's rules and a few more.
import { fileName } from "./edit.ts";

export interface Credential {
  /** Such as "a Stripe key". */
  what: string;
  /** The texts to hide: one, or each line of a key. */
  secrets: string[];
  /** Only its surroundings suggest it, as they also do for the made-up values of tests and guides. */
  isGuess: boolean;
}

/** The part of a secretlint rule that is used here. */
interface Scanner {
  meta: { id: string };
  create(context: unknown, options: unknown): { file?(source: unknown): unknown };
}

/** The first would let a comment in the change hide a credential. The second opens the worker's own files. */
const UNUSED_RULES = /-(filter-comments|gcp)$/;

/** Formats that secretlint's release for Node 20 lacks. */
const FORMATS: [what: string, pattern: RegExp][] = [
  ["a Stripe key", /\b(?:[sr]k_live|whsec)_[a-zA-Z\d]{20,120}/g],
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ["a Google API key", /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})/g],
  ["a PyPI token", /\bpypi-AgE[\w-]{50,400}/g],
  ["an Azure storage key", /(?<=AccountKey=)[\w+/]{86}==/g],
];
const SIGNED_TOKEN = /\beyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/g;
const IN_ADDRESS = /:\/\/(?<login>[^\s:/@"']{0,100}:(?<password>[^\s/@"']{3,200}))@(?<host>[\w.-]{1,200})/g;
const NAME = "(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret|signing|auth)[_-]?key)";
/** An assignment, or the default for a variable of the environment. */
const ASSIGNED = new RegExp(
  String.raw`${NAME}["'\])]{0,2}(?:: ?\w{3,6})?\s{0,3}(?::=|=>|[:=,]|\|\||\?\?|or)\s{0,3}["'\x60](?<value>[^\s"'\x60]{8,200})["'\x60]|\bBearer (?<bearer>[\w.~+/=-]{20,400})`,
  "gi",
);
const ASSIGNED_BARE = new RegExp(String.raw`${NAME} ?[:=] ?(?<value>[^\s"'#]{8,200})[ \t]*\r?$`, "gim");
const TAKES_BARE_VALUES = /\.(ya?ml|ini|cfg|conf|properties|env|sh)$|^\.env|^\.\w+rc$|Dockerfile/i;

const PLACEHOLDER =
  /example|sample|dummy|placeholder|change-?_?me|your[-_]|redacted|x{5}|\*{3}|\.{3}|[<{]|\$[\w(]|%[s(]|^(my)?(pass(word|wd)?|pwd|secret|test\w*|user|admin|root|guest|postgres|foo|bar)\d*$/i;
const LOCAL_HOST = /^(localhost|127\.[\d.]+|0\.0\.0\.0|[\w-]+)$/i;
const NO_SECRET =
  /^[\^~<>=v]*\d+\.\d|^(\w+:)?\/|^\.{1,2}\/|^sha\d+-|^[A-Z\d]+(_[A-Z\d]+)+$|^[a-z]+\d{0,3}([-_.:/][a-z]+\d{0,3})+$|^[sp]k_test_/;

export async function credentialsIn(path: string, text: string): Promise<Credential[]> {
  const found = [...(await scan(path, text))];
  for (const [what, pattern] of FORMATS) {
    for (const [secret] of text.matchAll(pattern)) found.push({ what, secrets: [secret], isGuess: false });
  }
  const real = found.filter(
    ({ secrets }) => secrets.length > 1 || !/example|x{8}|0{12}|^\$|your[-_]/i.test(secrets[0] ?? ""),
  );
  const known = new Set(real.flatMap(({ secrets }) => secrets));
  return [...real, ...guess(path, text).filter(({ secrets }) => !secrets.some((secret) => known.has(secret)))];
}

/** The rules run without secretlint's engine, whose profiler keeps every timing for as long as the process lives. */
async function scan(path: string, content: string): Promise<Credential[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const found: Credential[] = [];
  for (const rule of rules as Scanner[]) {
    if (UNUSED_RULES.test(rule.meta.id)) continue;
    const name = rule.meta.id.replace(/.*-rule-/, "");
    // A rule's message is made from the text that it found, which is all that is wanted of it.
    const createTranslator =
      () =>
      (_id: string, data: Record<string, string> = {}) =>
        data;
    const report = ({ message, range }: { message: Record<string, string>; range: [number, number] }): void => {
      const text = message.KEY ?? message.TOKEN ?? content.slice(...range);
      // Addresses are judged below, for every scheme alike.
      if (/^(basicauth|database)/.test(name)) return;
      if (name !== "privatekey")
        found.push({ what: `a credential for ${name}`, secrets: [text.trim()], isGuess: false });
      else found.push({ what: "a private key", secrets: text.match(/[\w+/=]{16,}/g) ?? [], isGuess: false });
    };
    await rule.create({ createTranslator, report }, {}).file?.({ content, filePath: path, ext: "" });
  }
  return found;
}

function guess(path: string, text: string): Credential[] {
  const found: Credential[] = [];
  const add = (what: string, secret: string): number => found.push({ what, secrets: [secret], isGuess: true });
  for (const [token] of text.matchAll(SIGNED_TOKEN)) add("a signed token", token);
  for (const { groups: { login = "", password = "", host = "" } = {} } of text.matchAll(IN_ADDRESS)) {
    if (!PLACEHOLDER.test(password) && !LOCAL_HOST.test(host)) add("a password in an address", login);
  }
  for (const pattern of TAKES_BARE_VALUES.test(fileName(path)) ? [ASSIGNED, ASSIGNED_BARE] : [ASSIGNED]) {
    for (const { groups = {} } of text.matchAll(pattern)) {
      const value = groups.value ?? groups.bearer ?? "";
      const isMixed = /\d/.test(value) && /[a-z]/i.test(value);
      if (isMixed && !PLACEHOLDER.test(value) && !NO_SECRET.test(value)) add("a password or a key", value);
    }
  }
  return found;
}
