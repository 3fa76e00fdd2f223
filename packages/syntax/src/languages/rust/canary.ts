import { indented, pick, type Style } from "../../canary/style.ts";

export const canary: Style = {
  prefix: "",
  placeOf: ({ term }) => term.node,
  failure(usage, { sum, right, wrong, no }) {
    const args = pick({ "==": `${sum}, ${wrong}`, "!=": `${sum}, ${right}`, ok: no }, usage);
    return args && `${usage.head}(${args});`;
  },
  lastResort: ({ sum, wrong }) => `assert_eq!(${sum}, ${wrong});`,
  declare: (title, failure) => `#[test]\nfn ${title}() {\n${indented([failure])}\n}`,
};
