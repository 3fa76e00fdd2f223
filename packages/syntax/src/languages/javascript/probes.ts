import { beforeStatement, inserted, type Probe, type Probes } from "../../blocks/probes.ts";

/**
 * It names only globals, so it works in any kind of module, in a mock's factory and in a function that is sent
 * elsewhere as text. `Object(…)` has the type `any`, and the module that it asks for is not one that a runner mocks.
 */
function call({ id, log }: Probe): string {
  const fs = '(g.process.getBuiltinModule || g.process.mainModule.require)("fs")';
  const write = `const fs = ${fs}, fd = fs.openSync(${JSON.stringify(log)}, "a"); fs.writeSync(fd, "${id}\\n"); fs.closeSync(fd);`;
  // The recorder of calls runs getters that no test does.
  const isNews = `!g.Math.veto${id} && !(g.vetoWatch && g.vetoWatch.isLooking())`;
  const once = `if (${isNews}) try { ${write} g.Object.defineProperty(g.Math, "veto${id}", { value: 1 }); } catch {}`;
  return `((g = globalThis.Object(globalThis)) => { ${once} })()`;
}

const UNLINTED = "/* eslint-disable */ /* biome-ignore-all lint: probes */ ";

export const probes: Probes = {
  around({ head, first, arm }, probe) {
    const isExpression = arm?.ternary || (head.role === "function" && head.get("body") === first);
    return isExpression
      ? { node: first, before: `(${call(probe)}, `, after: ")" }
      : beforeStatement(first, `void ${call(probe)};`);
  },
  support({ root, comments }, probe) {
    const statements = root.parts.filter(({ type }) => type !== "hash_bang_line");
    const first = statements.find(({ parts }) => parts.length !== 1 || parts[0]?.type !== "string");
    const top = Math.min(statements[0]?.start ?? root.end, comments[0]?.start ?? root.end);
    return [inserted(top, UNLINTED), inserted(first?.start ?? root.end, `${first ? "" : "\n;"}void ${call(probe)}; `)];
  },
  reportsLoading: true,
};
