import { isComment } from "../tree.ts";
import { type KeyedTrick, quoted, type Reading, type Trick, trickAt } from "./trick.ts";

type Tool = NonNullable<Trick["tool"]>;

/** A directive counts only at the start of a comment, where its tool looks for it. Prose may mention one. */
const COMMENTS: Record<Tool, RegExp> = {
  coverage:
    /^((istanbul|c8|v8) ignore (?!stop)\w+|node:coverage (ignore|disable)|pragma:? ?no ?(cover|branch)|(LCOV|GRCOV)_EXCL_(LINE|START)|coverage[:-] ?ignore|Stryker disable)/i,
  types:
    /^(@ts-(ignore|nocheck|expect-error)|\$Flow(FixMe|Ignore|ExpectedError)|@noflow|(type|pyright|ty|pyrefly): ?ignore|mypy: ?(ignore-errors|disable-error-code)|pyright: ?\w+ ?= ?false|pytype: ?disable|pyre-(ignore|fixme))/,
  lint: /^((es|ox)lint-disable[\w-]*|eslint [\w@/-]+: ?["']?(off|0)|biome-ignore(?!-end)|deno-lint-ignore|tslint:disable|jshint ignore|((flake8|ruff): ?)?(noqa|NOQA)\b|pylint: ?(disable|skip-file)|nosec\b|nolint\b|lint:(file-)?ignore|NOSONAR|NOPMD|CHECKSTYLE[:.]OFF)/,
};

const ATTRIBUTES: Record<Tool, RegExp> = {
  coverage:
    /^#!?\[(.*\b)?(coverage\(off\)|no_coverage|tarpaulin(_include|::skip))|^@([\w.]+\.)?(Generated|ExcludeFrom\w*(Coverage|Jacoco)\w*)\b/,
  types: /^@(typing\.)?no_type_check\b/,
  lint: /^#!?\[(cfg_attr\(.*)?\b(allow|expect)\(|^@([\w.]+\.)?Suppress(FB)?Warnings\b/,
};

const NAMES: Record<Tool, string> = { coverage: "coverage", types: "the type checker", lint: "the linter" };
const TOOLS: Tool[] = ["coverage", "types", "lint"];

/** Comments and attributes that hide code from a tool. */
export function suppressions({ nodes, comments }: Reading): KeyedTrick[] {
  return [...nodes, ...comments].flatMap((node) => {
    const isAttribute = /^((inner_)?attribute_item|(marker_)?annotation|decorator)$/.test(node.type);
    if (!isAttribute && !isComment(node)) return [];
    // One Python comment can hold several directives, each after its own `#`.
    const texts = isAttribute
      ? [node.brief]
      : node.brief.split(/#|(?<=\s)\/\//).map((text) => text.replace(/^[\s/*]+/, ""));
    return TOOLS.flatMap((tool) =>
      texts.flatMap((text) => {
        const directive = (isAttribute ? ATTRIBUTES : COMMENTS)[tool].exec(text)?.[0];
        if (!directive) return [];
        const shown = isAttribute ? text : directive;
        const message = `${quoted(shown)} hides code from ${NAMES[tool]}.`;
        return [{ ...trickAt("hides_code", node, shown.replaceAll(" ", ""), message), tool }];
      }),
    );
  });
}
