import { z } from "zod";
import { repoSchema } from "./repo.ts";
import type { Evidence } from "./report.ts";
import { timeSchema } from "./time.ts";

/** A test that is known to flake in a repository. */
export const flakyTestSchema = z.object({
  repo: z.string(),
  name: z.string(),
  until: z.iso.datetime(),
  /** A person chose `until`, so a later sighting does not move it. */
  until_fixed: z.boolean(),
  last_seen: z.iso.datetime().optional(),
  added_by: z.string().optional(),
});
export type FlakyTest = z.infer<typeof flakyTestSchema>;
/** `GET /v1/flaky` */
export const flakyTestsSchema = z.object({ tests: z.array(flakyTestSchema) });

/** The query of `DELETE /v1/flaky`. */
export const flakyKeySchema = z.strictObject({ repo: repoSchema, name: z.string().trim().min(1).max(4096) });

/** `PUT /v1/flaky` */
export const flakyRequestSchema = flakyKeySchema.extend({ until: timeSchema("end").optional() });
export type FlakyRequest = z.infer<typeof flakyRequestSchema>;

/** The tests that a review saw flake without the change, each as `suite > name`. */
export function baseFlakesOf({ tests, step_tests = {} }: Pick<Evidence, "tests" | "step_tests">): string[] {
  const flaky = [tests, ...Object.values(step_tests)].flatMap((summary) => summary?.flaky.first ?? []);
  const names = flaky
    .filter(({ side }) => side === "base")
    .map(({ suite, name }) => (suite ? `${suite} > ${name}` : name));
  return [...new Set(names)];
}

/** A listed test is excused in every later review, so an author must not be able to list one through a base of their own. */
export function flakesToRecord(evidence: Evidence): string[] {
  return evidence.base_trusted ? baseFlakesOf(evidence) : [];
}
