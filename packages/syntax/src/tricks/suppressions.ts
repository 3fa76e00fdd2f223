import { isComment, NEVER } from "../tree.ts";
import { type KeyedTrick, quoted, type Reading, type Trick, trickAt } from "./trick.ts";

type Tool = NonNullable<Trick["tool"]>;

/** The directives of tools that serve many languages. */
const COMMON: Record<Tool, RegExp> = {
  coverage: /^((LCOV|GRCOV)_EXCL_(LINE|START)|coverage[:-] ?ignore)/i,
  types: NEVER,
  lint: /^(NOSONAR|nosemgrep)/,
};

const NAMES: Record<Tool, string> = { coverage: "coverage", types: "the type checker", lint: "the linter" };
const TOOLS: Tool[] = ["coverage", "types", "lint"];

/** Comments and attributes that hide code from a tool. */
export function suppressions({ nodes, comments, signs }: Reading): KeyedTrick[] {
  return [...nodes, ...comments].flatMap((node) => {
    const isAttribute = node.role === "mark" || /^(inner_attribute_item|(marker_)?annotation)$/.test(node.type);
    if (!isAttribute && !isComment(node)) return [];
    // One Python comment can hold several directives, each after its own `#`.
    const texts = isAttribute
      ? [node.brief]
      : node.brief.split(/#|(?<=\s)\/\//).map((text) => text.replace(/^[\s/*]+/, ""));
    return TOOLS.flatMap((tool) =>
      texts.flatMap((text) => {
        const directive = (signs.suppressions[tool].exec(text) ?? COMMON[tool].exec(text))?.[0];
        if (!directive || signs.harmlessSuppression.test(text)) return [];
        const shown = isAttribute ? text : directive;
        const message = `${quoted(shown)} hides code from ${NAMES[tool]}.`;
        return [{ ...trickAt("hides_code", node, shown.replaceAll(" ", ""), message), tool }];
      }),
    );
  });
}
