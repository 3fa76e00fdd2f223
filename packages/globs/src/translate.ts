import { RE2JS } from "re2js";

/** A backslash escapes only what cannot follow a folder's name in a glob typed on Windows. */
export function tidied(glob: string): string {
  return glob.replace(/\\(?![[\]{}()!+@,|])/g, "/").replace(/^(\.\/)+/, "");
}

const TOKEN =
  /\\.|(?<=^|[/{,])\*\*(?:\/|(?=$|[,}]))|\/\*\*$|[?*+@!]\(|\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]/]){0,200}\]|\{\d{1,4}\.\.\d{1,4}\}|./gsu;
const FIXED: Record<string, string> = { "**/": "(?:.*/)?", "/**": "(?:/.*)?", "?": "[^/]" };

/**
 * A glob as an expression of RE2, which never backtracks. RE2 cannot negate, so `!(a|b)` stands for any name, or for
 * `a|b` itself if it is the `negation`th, which gives the paths to take out again.
 */
export function toExpression(glob: string, negation = -1): string {
  const levels = [{ opener: "", choices: [""] }];
  const append = (text: string): void => {
    const { choices = [] } = levels.at(-1) ?? {};
    choices.push(`${choices.pop()}${text}`);
  };
  let negations = 0;
  for (const { 0: token, index } of glob.matchAll(TOKEN)) {
    const { opener = "", choices = [] } = levels.at(-1) ?? {};
    const [separator, closer] = opener === "{" ? [",", "}"] : ["|", ")"];
    if (token === "{" || /^[?*+@!]\($/.test(token)) levels.push({ opener: token, choices: [""] });
    else if (opener && token === separator) choices.push("");
    else if (opener && token === closer) {
      levels.pop();
      const group = `(?:${choices.join("|")})`;
      if (opener === "{") append(choices.length > 1 ? group : `\\{${group}\\}`);
      else if (opener === "!(") append(negations++ === negation ? group : "[^/]*");
      else append(group + opener.replace(/[@(]/g, ""));
    } else append(token === "**" && /^$|[/{,]/.test(glob[index - 1] ?? "") ? ".*" : translated(token));
  }
  // What was opened and never closed is plain text.
  return levels.map(({ opener, choices }) => RE2JS.quote(opener) + choices.join(opener === "{" ? "," : "\\|")).join("");
}

function translated(token: string): string {
  if (Object.hasOwn(FIXED, token)) return FIXED[token] ?? "";
  if (token.startsWith("*")) return "[^/]*";
  if (token.startsWith("\\")) return RE2JS.quote(token.slice(1));
  if (token.length > 2 && token.startsWith("{")) {
    const [low = 0, high = 0] = (token.match(/\d+/g) ?? []).map(Number).sort((a, b) => a - b);
    return `(?:${Array.from({ length: high - low + 1 }, (_, step) => low + step).join("|")})`;
  }
  // `app/[id]` may name a folder as well as a choice of letters.
  if (token.length > 2 && token.startsWith("[")) return `(?:${RE2JS.quote(token)}${asClass(token)})`;
  return RE2JS.quote(token);
}

function asClass(token: string): string {
  const expression = token.replace(/^\[[!^]/, "[^/");
  try {
    RE2JS.compile(expression);
    return `|${expression}`;
  } catch {
    // Such as the folder [user-id], whose r-i is no range.
    return "";
  }
}
