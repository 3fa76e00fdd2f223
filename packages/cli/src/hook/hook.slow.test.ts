import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { checkedRepository } from "../../../../test/support/tasks.ts";
import { veto } from "../testing/run.ts";
import { readOccasion } from "./occasion.ts";

test("with a sandbox and no fleet, a push of the default branch is judged with all the commits that the remote lacks", async () => {
  const repo = checkedRepository();
  repo.git("remote", "add", "origin", "/nowhere");
  repo.git("update-ref", "refs/remotes/origin/main", repo.base);
  repo.commit({ fault: "broken\n" });
  const stdin = `refs/heads/main ${repo.commit({ "notes.md": "new\n" })} refs/heads/main ${repo.base}\n`;
  const pushed = await veto(["hook", "origin", "/nowhere"], {
    cwd: repo.path,
    stdin,
    env: { VETO_DATA: scratchFolder() },
  });
  expect(pushed).toMatchObject({ code: 2, err: expect.stringMatching(/^rejected: .*tests_failed/ms) });
});

test("the hook's input is read with a BOM or CRLF too, and a tag is not reviewed", () => {
  const [head, none] = ["a".repeat(40), "0".repeat(40)];
  const lines = `\uFEFFHEAD@{1 day ago} ${head} refs/heads/a/b ${none}\r\n\r\nv1 ${head} refs/tags/v1 ${none}\r\n`;
  expect(readOccasion(lines, false)).toEqual({ by: "git", pushed: [{ head, branch: "a/b" }] });
  expect(readOccasion('\uFEFF{"stop_hook_active": true}\r\n', false)).toEqual({ by: "agent", isRepeat: true });
  expect([readOccasion("", true), readOccasion("\n", false)]).toEqual([{ by: "git", pushed: [] }, { by: "person" }]);
});
