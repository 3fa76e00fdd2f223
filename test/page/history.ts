import { join } from "node:path";
import { createRepository } from "../support/repository.ts";
import { PLAIN_POLICY } from "../support/tasks.ts";

export const MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>';
export const VETOED_ID = "pr/12 ?é#%41";
export const GOOD_BRANCH = "readme";
export const LONG_LOG_LINES = 200_000;

const APPROVAL = { pass: true, score: 0.9, reasons: ["Clear and small."] };
const PATCH = "--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1 @@\n-old\n+new\n";

/** Its runner prints the file `tap`, so a branch decides what its tests say. */
const BASE = {
  ".veto.yml": `${PLAIN_POLICY}test: { run: sh run.sh, report: { format: tap } }\n`,
  "run.sh": `[ -f chatty ] && seq -f '# step %.0f' ${LONG_LOG_LINES} && printf '# %09000d needle\\n' 0
cat tap; ! grep -q '^not ok' tap
`,
  tap: `1..2\nok 1 - adds\nok 2 - shows ${MARKUP}\n`,
};

export function patchTask(title, more = {}) {
  return { kind: "patch", patch: PATCH, labels: { title }, ...more };
}

/** Gives a fleet one review of each sort that the page shows, oldest first. */
export async function fillHistory(client, folder) {
  const repo = createRepository(BASE, join(folder, "shop/billing"));
  const commit = (id, title, edits, more = {}) => {
    const head = repo.branch(id === "good" ? GOOD_BRANCH : Buffer.from(id).toString("hex"), edits);
    return { id, kind: "commit", repo: repo.path, head, review: APPROVAL, labels: { title }, ...more };
  };
  const attempt = (score) =>
    patchTask(`Try ${score}`, {
      id: `try-${score}`,
      series: "loop/1",
      review: { pass: false, score, next_hint: "Split it." },
    });
  const tasks = [
    commit("good", "Add a readme", { "README.md": "Hello\n" }),
    commit(VETOED_ID, "Round the totals", { tap: BASE.tap.replace("ok 1", "not ok 1") }),
    commit(
      "markup",
      MARKUP,
      { tap: `${BASE.tap.replace("ok 2", "not ok 2")}# \u001b[31mred\u001b[0m ${MARKUP}\n` },
      {
        labels: { title: MARKUP, [MARKUP]: MARKUP },
        series: MARKUP,
        review: { ...APPROVAL, reasons: [MARKUP], next_hint: MARKUP },
      },
    ),
    commit("long", `Chatty${"x".repeat(900)}`, { chatty: "yes\n" }),
    { id: "unpushed", kind: "commit", repo: repo.path, head: "a".repeat(40), labels: { title: "Not pushed" } },
    {
      id: "finding",
      kind: "finding",
      repo: repo.path,
      head: "main",
      finding: {
        title: "Export crashes",
        confidence: "high",
        reproduce: "echo boom\nexit 1",
        symptom: "boom",
        evidence: [MARKUP],
      },
    },
    ...[0.4, 0.41, 0.405].map(attempt),
  ];
  for (const task of tasks) {
    await client.submit([task]);
    await client.wait(task.id);
  }
  return { repo, good: tasks[0].head, titles: tasks.map((task) => task.labels?.title ?? task.finding.title).reverse() };
}
