#!/usr/bin/env node
// The command `practice` of docs/tutorial.md. It does through Gitea's API what a person does in the browser.
import { setTimeout as sleep } from "node:timers/promises";
import { callerOf } from "../demo/gitea.mjs";

const USAGE = `Usage, in the shell that \`npm run tutorial\` opens:
  practice open BRANCH TITLE     open a pull request, as agent
  practice comment NUMBER TEXT   comment on it, as maintainer
  practice code NUMBER           print the sign-off code in Veto's comment
  practice merge NUMBER          press its merge button, as agent
  practice wait NUMBER STATE     wait for failure, sign-off, success or landed, and print Veto's comment`;
const WAIT_MS = 150_000;
const RETRY_MS = 300;

const { GITEA, PRACTICE_TOKENS } = process.env;
const call = (login, method, path, body) =>
  callerOf(GITEA, `token ${JSON.parse(PRACTICE_TOKENS)[login]}`)(method, `/repos/owner/shop${path}`, body);

const ACTIONS = {
  async open(head, title) {
    return (await call("agent", "POST", "/pulls", { head, base: "main", title })).html_url;
  },
  async comment(number, body) {
    return (await call("maintainer", "POST", `/issues/${number}/comments`, { body })).html_url;
  },
  async code(number) {
    const [, code] = /`\/veto signoff (\w+) WHY`/.exec((await answerTo(number)).comment) ?? [];
    if (!code) throw new Error("Veto's comment asks for no sign-off.");
    return code;
  },
  async merge(number) {
    await call("agent", "POST", `/pulls/${number}/merge`, { Do: "merge" });
    return "Merged.";
  },
  async wait(number, wanted) {
    for (const deadline = Date.now() + WAIT_MS; ; await sleep(RETRY_MS)) {
      const { state, comment } = await answerTo(number);
      const text = [`State: ${state}`, ...comment.split("\n").filter((line) => !/^(<!--|\s*$)/.test(line))].join("\n");
      if (state === wanted) return text;
      if (Date.now() > deadline) throw new Error(`the pull request did not reach the state ${wanted}.\n${text}`);
    }
  },
};

/** Veto writes its comment before the status, so a comment that is read second is never the older of the two. */
async function answerTo(number) {
  const { head } = await call("owner", "GET", `/pulls/${number}`);
  const { statuses } = await call("owner", "GET", `/commits/${head.sha}/status`);
  const comments = await call("owner", "GET", `/issues/${number}/comments`);
  const comment = comments.find(({ user }) => user.login === "veto")?.body ?? "";
  const status = statuses?.find(({ context }) => context === "veto");
  const state = status?.description === "needs sign-off" ? "sign-off" : (status?.status ?? "none");
  return { state: comment.includes("Landed as") ? "landed" : state, comment };
}

const [name, ...args] = process.argv.slice(2);
try {
  if (!PRACTICE_TOKENS || !Object.hasOwn(ACTIONS, name) || ACTIONS[name].length !== args.length) throw new Error(USAGE);
  console.log(await ACTIONS[name](...args));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
