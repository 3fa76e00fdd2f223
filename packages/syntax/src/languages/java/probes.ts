import { beforeStatement, inserted, type Probes } from "../../blocks/probes.ts";
import { BINDS, givesValue } from "./mutants.ts";

export const probes: Probes = {
  around({ head, first, arm }, { id, fileId }) {
    const call = `Veto${fileId}.hit(${id})`;
    const condition = arm?.ternary && arm.tests[0];
    // Outside a function the value may have to be a constant.
    if (condition && (!condition.scope || BINDS.test(condition.brief))) return undefined;
    if (condition) return { node: condition, before: "(", after: arm.kind === "if" ? `) && ${call}` : `) || !${call}` };
    // Whether such a lambda returns its value depends on a type that is declared elsewhere.
    if (head.role === "function" && head.get("body") === first) return undefined;
    const yields = arm && givesValue(arm) && first.parent?.type === "switch_rule" && first.type !== "throw_statement";
    return beforeStatement(first, yields ? `${call}; yield` : `${call};`);
  },
  support: ({ root }, { id, log }) => [
    inserted(
      root.end,
      `
final class Veto${id} {
  private static final java.util.Set<java.lang.Integer> SEEN = java.util.concurrent.ConcurrentHashMap.newKeySet();

  static boolean hit(int id) {
    if (SEEN.contains(id) || !SEEN.add(id)) return true;
    try (java.io.OutputStream file = new java.io.FileOutputStream(${JSON.stringify(log)}, true)) {
      file.write((id + "\\n").getBytes("UTF-8"));
    } catch (java.io.IOException error) {
      SEEN.remove(id);
    }
    return true;
  }
}
`,
    ),
  ],
  reportsLoading: false,
};
