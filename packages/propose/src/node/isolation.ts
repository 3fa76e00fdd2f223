import type { Project } from "../project.ts";
import type { Suite } from "./parts.ts";

/** The suites whose test files cannot spoil each other. A setting anywhere in the project counts against all of them. */
export async function findIsolated(project: Project, suites: Suite[]): Promise<Set<Suite>> {
  const isolated = new Set<Suite>();
  for (const runner of new Set(suites.map(({ invocation }) => invocation.runner))) {
    if (!runner.isolates) continue;
    const { unless, settings = [] } = runner.isolates;
    if (unless && settings.length > 0 && (await project.states(unless, settings))) continue;
    for (const suite of suites.filter(({ invocation }) => invocation.runner === runner)) {
      const { start, options, targets } = suite.invocation;
      if (!unless?.test([...suite.setUp, ...start, ...options, ...targets].join(" "))) isolated.add(suite);
    }
  }
  return isolated;
}
