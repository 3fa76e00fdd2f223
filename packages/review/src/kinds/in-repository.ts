import type { CommitTask, FindingTask, PatchTask } from "@veto/core";
import { withRepository } from "../repository/repository.ts";
import type { Review } from "../review.ts";
import { reviewChange } from "./change.ts";
import { reviewFinding } from "./finding.ts";

export function reviewInRepository(review: Review, task: CommitTask | PatchTask | FindingTask): Promise<void> {
  return withRepository(review, task.repo ?? "", (repository) =>
    task.kind === "finding" ? reviewFinding(review, repository, task) : reviewChange(review, repository, task),
  );
}
