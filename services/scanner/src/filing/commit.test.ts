import { expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { currentCommit } from "./commit.ts";

const commitOf = (repo, ref) => currentCommit(repo, ref, { env: process.env });

test("the default branch is never merely what is checked out, and a ref can be named", async () => {
  const { path, base, branch, git } = createRepository({ a: "1" });
  const topic = branch("topic", { a: "2" });
  git("checkout", "-q", "topic");
  git("tag", "-a", "-m", "Release", "v1");
  const refs = [undefined, "topic", "v1", "HEAD", topic.toUpperCase()];
  expect(await Promise.all(refs.map((ref) => commitOf(path, ref)))).toEqual([base, topic, topic, topic, topic]);
  await expect(commitOf(path, "absent")).rejects.toThrow("has no absent");
  await expect(commitOf(`${path}-absent`, undefined)).rejects.toThrow(
    /cannot list the branches.*not appear to be a git/,
  );
});
