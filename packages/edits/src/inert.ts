// Files and edits that cannot alter what a program does.
import JSON5 from "json5";
import { type Edit, fileName, isAlikeUnder } from "./edit.ts";
import { altersOnlyComments, meaningIn } from "./meaning.ts";
import { onlyAltersOwnVersion, onlyRenewsToolchain } from "./releases.ts";
import { onlyTranslates } from "./translations.ts";

export interface Inert {
  why: string;
  /** It holds only while the program does not load the file, which the file's name cannot show. */
  unlessLoaded?: boolean;
}

const PROSE = /\.(md|markdown|mdx|rst|adoc|asciidoc|org|tex|pod|rdoc|textile|pdf)$/i;
const NOTICE =
  /^(README|CHANGELOG|CHANGES|HISTORY|NEWS|RELEASES?|(UN)?LICEN[CS]E|COPYING|COPYRIGHT|NOTICE|AUTHORS|CONTRIBUT(ORS|ING)|MAINTAINERS|CREDITS|THANKS|TODO|SECURITY|CITATION|CODE_OF_CONDUCT)([-_.][A-Z\d-]+)*(\.(txt|md|rst|cff))?$/;
const DOCUMENTATION = /^((packages|crates)\/[^/]+\/)?(docs?|documentation|man|\.changeset|changelog\.d)\//i;
/** A program reads these by names that it computes. */
const TEMPLATES = /(^|\/)(prompts|templates|emails)\//i;
const PICTURE =
  /\.(png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|svg|woff2?|ttf|otf|eot|mp[34]|webm|ogg|wav|drawio|excalidraw)$/i;
const STYLE_SHEET = /\.(css|scss|sass|less|styl|pcss)$/i;
const EXAMPLE =
  /^((packages|crates)\/[^/]+\/)?_?(examples?|samples?|demos?|bench(es|marks?)?)\/|\.(bench|stories)\.\w+$|^bench(marks?)?\.\w+$|(^|\/)\.env\.(example|sample|template)$/i;

/** Settings of editors, bots and tools that only check code. Where a command runs the tool, they are the harness. */
const TOOL_SETTINGS = [
  /^\.(editorconfig|gitignore|gitkeep|keep|mailmap|git-blame-ignore-revs|all-contributorsrc|pre-commit-config\.yaml)$/,
  /^\.(eslint|prettier|stylelint|markdownlint|oxlint|jshint|commitlint|lintstaged|mocha|nyc|c8|tap|coverage|pylint)(rc|ignore)?(\.[\w.]+)?$/,
  /^(eslint|prettier|stylelint|commitlint|lint-staged|xo|jest|vitest|ava|playwright|cypress|stryker|tstyche|knip|cspell)\.(config|conf|workspace)\.\w+$/,
  /^(biome|knip|cspell|typedoc|pyrightconfig|tslint|\.?renovate(rc)?)\.json[c5]?$|^karma\.conf\.\w+$/,
  /^\.?(ruff|rustfmt|clippy|typos|mypy|pytest|tox|isort)\.(toml|ini|cfg)$|^(\.flake8|pylintrc|noxfile\.py|\.clang-(format|tidy))$/,
  /^\.?(codecov|golangci|rubocop|yamllint|readthedocs|mkdocs|codeclimate)\.(ya?ml|toml)$/,
];
const FORGE_PAGES =
  /^\.(github|gitea|forgejo|gitlab)\/(\w+_TEMPLATES?\/|\.?(FUNDING|dependabot|stale|labeler|labels|lock|release(-drafter)?|tests_checker)\.ya?ml$)|^\.vscode\/(extensions|launch)\.json$/i;

export function isProse(path: string): boolean {
  return PROSE.test(path) || NOTICE.test(fileName(path));
}

export function isExample(path: string): boolean {
  return EXAMPLE.test(path) || DOCUMENTATION.test(path);
}

/** By the file's name, and for a picture that could hold a script, by its text. */
export function inertFile({ path, after = "" }: Edit): Inert | undefined {
  const name = fileName(path);
  if (NOTICE.test(name)) return { why: "it is prose" };
  if (PROSE.test(path))
    return TEMPLATES.test(path) && !DOCUMENTATION.test(path) ? undefined : { why: "it is prose", unlessLoaded: true };
  if (PICTURE.test(path)) {
    return /<script|\son[a-z]+\s*=|javascript:/i.test(after)
      ? undefined
      : { why: "it is a picture, a font or a sound" };
  }
  if (STYLE_SHEET.test(path)) return { why: "it is a style sheet" };
  if (FORGE_PAGES.test(path) || TOOL_SETTINGS.some((pattern) => pattern.test(name))) {
    return {
      why: "it holds the settings of a tool that is no part of the program",
      unlessLoaded: /\.[cm]?[jt]s$/.test(name),
    };
  }
  if (DOCUMENTATION.test(path)) return { why: "it is documentation that nothing loads", unlessLoaded: true };
  return EXAMPLE.test(path) ? { why: "it is an example that nothing loads", unlessLoaded: true } : undefined;
}

/** The compiler's options that only decide what it objects to. */
const CHECKING_OPTION =
  /^(\$schema|strict\w*|no(?!Emit)[A-Z]\w+|allowU\w+|skip\w*LibCheck|checkJs|lib|types|exactOptionalPropertyTypes|useUnknownInCatchVariables|forceConsistentCasingInFileNames)$/;

function withoutCheckingOptions(text: string): string {
  try {
    return JSON.stringify(JSON5.parse(text), (key, value) => (CHECKING_OPTION.test(key) ? undefined : value));
  } catch {
    return text;
  }
}

/** By what the edit does to a file that could matter. */
export function whyEditIsInert(edit: Edit, originals: string[] = []): string | undefined {
  const { path } = edit;
  if (altersOnlyComments(edit)) return "it alters only comments and layout";
  if (onlyAltersOwnVersion(edit)) return "it alters only the project's own version";
  if (onlyTranslates(edit, originals)) return "it alters only translated text";
  if (onlyRenewsToolchain(edit)) return "it only names another release of the toolchain";
  if (/^[tj]sconfig(\..*)?\.json$/.test(fileName(path)) && isAlikeUnder(edit, withoutCheckingOptions)) {
    return "it alters only what the type checker objects to";
  }
  const withoutStyles = (text: string): string =>
    meaningIn(path, text.replace(/^<style\b[\s\S]*?^<\/style>/gm, "").trim());
  return /\.(vue|svelte|astro)$/.test(path) && isAlikeUnder(edit, withoutStyles) ? "it alters only styles" : undefined;
}
