import type { Manifest, NamedTests } from "@veto/core";
import type { Annotation } from "../contract.ts";

const ANNOTATION_CHARS = 4000;

/** The tests of every step that pass on the base and fail on the change. */
export function failingTestsOf({ tests, step_tests = {} }: Manifest): NamedTests {
  const groups = [...(tests ? [tests] : []), ...Object.values(step_tests)].map(({ newly_failing }) => newly_failing);
  return { count: groups.reduce((sum, { count }) => sum + count, 0), first: groups.flatMap(({ first }) => first) };
}

/** What has a place in a file. */
export function annotationsOf(manifest: Manifest): Annotation[] {
  const at = (
    { file, line = 1 }: { file?: string; line?: number },
    level: Annotation["level"],
    title: string,
    message: string,
  ): Annotation[] =>
    file ? [{ file, line, level, title: title.slice(0, 255), message: message.slice(0, ANNOTATION_CHARS) }] : [];
  return [
    ...failingTestsOf(manifest).first.flatMap((test) =>
      at(test, "failure", test.name, test.excerpt || test.message || "This test fails."),
    ),
    ...(manifest.signoff?.needed ?? []).flatMap((item) =>
      at(item, "warning", `Needs sign-off: ${item.name}`, item.message),
    ),
    ...(manifest.strength?.survivors ?? []).flatMap((mutant) =>
      at(mutant, "notice", "No test notices this edit", `${mutant.from} → ${mutant.to}`),
    ),
  ];
}
