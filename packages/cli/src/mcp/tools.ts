// No tool signs off, sets a policy or a command, or gives a reviewer's reply: an agent must not answer for its own change.
import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult, McpServer, ServerContext } from "@modelcontextprotocol/server";
import { LIMITS } from "@veto/core";
import { z } from "zod";
import { statusLine, unconfirmedLine } from "../reviews/output/status.ts";
import { failureAnswer, pendingAnswer, resultAnswer } from "./answers.ts";
import { chooseLog, logPart, MOST_LINES } from "./log-part.ts";
import type { Reviews } from "./reviews.ts";

const POLL_MS = 500;
/** Under the minute after which the SDK's client gives up on a call. */
const DEFAULT_WAIT_S = 45;
const READS = { readOnlyHint: true };
const ADDS = { destructiveHint: false };

const id = z.string().min(1).describe("The review's id");
const repo = z.string().min(1).optional();
const base = z.string().min(1).optional().describe("The branch that the change is for. Default: the default branch");
const seconds = z
  .number()
  .min(0)
  .max(LIMITS.waitSeconds)
  .default(DEFAULT_WAIT_S)
  .describe("How long to wait for the result");

const answer = (lines: string[]): CallToolResult => ({ content: [{ type: "text", text: lines.join("\n") }] });

export function addTools(server: McpServer, reviews: Reviews): void {
  server.registerTool(
    "review_worktree",
    {
      description: "Reviews the repository's files as they are on disk, committed or not, and says what to change.",
      inputSchema: z.strictObject({
        repo: repo.describe("The top folder of a checkout. Default: this one"),
        base,
        seconds,
      }),
      annotations: ADDS,
    },
    async ({ seconds, ...request }, call) => wait(reviews, await reviews.startOnWorktree(request), seconds, call),
  );

  server.registerTool(
    "submit",
    {
      description:
        "Queues a commit for review on the team's fleet, and returns the id for `wait`. Push the commit first.",
      inputSchema: z.strictObject({
        head: z
          .string()
          .min(1)
          .describe("The branch or commit to judge. Edits that are not committed are no part of it"),
        repo: repo.describe("A git URL, or a path that the fleet's workers see. Default: this checkout"),
        base,
        series: z.string().min(1).optional().describe("A name that all attempts at this change share"),
      }),
      annotations: ADDS,
    },
    async (request) => answer([`Queued as ${await reviews.submit(request)}`, "Call wait with that id for the result."]),
  );

  server.registerTool(
    "wait",
    {
      description: "Waits for a review, and says what to change. If time runs out, it says what the review is doing.",
      inputSchema: z.strictObject({ id, seconds }),
      annotations: READS,
    },
    ({ id, seconds }, call) => wait(reviews, id, seconds, call),
  );

  server.registerTool(
    "read_failure",
    {
      description: "Gives the whole of one numbered problem of a review: its place, its message and its excerpt.",
      inputSchema: z.strictObject({
        id,
        number: z.int().min(1).default(1).describe("Its number in the review's result"),
      }),
      annotations: READS,
    },
    ({ id, number }) => reviews.withFinished(id, async (manifest) => answer(failureAnswer(manifest, number))),
  );

  server.registerTool(
    "read_log",
    {
      description:
        "Gives some numbered lines of a review's log: the last ones, those from a line on, or those that hold a text.",
      inputSchema: z.strictObject({
        id,
        log: z
          .string()
          .min(1)
          .optional()
          .describe("A step's name, such as test or base_test. Default: the failed step"),
        from_line: z.int().min(1).optional(),
        search: z.string().min(1).optional().describe("Plain text, in any letter case"),
        lines: z.int().min(1).max(MOST_LINES).default(60),
      }),
      annotations: READS,
    },
    ({ id, log, ...part }) =>
      reviews.withFinished(id, async (manifest, source) => {
        const [name, digest] = chooseLog(manifest, log);
        return answer(logPart(name, (await source.blob(digest)).toString(), part));
      }),
  );
}

async function wait(
  reviews: Reviews,
  id: string,
  seconds: number,
  { mcpReq: call }: ServerContext,
): Promise<CallToolResult> {
  const [deadline, progressToken] = [performance.now() + seconds * 1000, call._meta?.progressToken];
  for (let progress = 1; ; progress++) {
    const status = await reviews.status(id);
    if (status.manifest) return answer(resultAnswer(status.manifest));
    if (performance.now() >= deadline) return answer(pendingAnswer(status));
    if (progressToken !== undefined) {
      const params = { progressToken, progress, message: unconfirmedLine(status) ?? statusLine(status) };
      await call.notify({ method: "notifications/progress", params });
    }
    await sleep(POLL_MS, undefined, { signal: call.signal });
  }
}
