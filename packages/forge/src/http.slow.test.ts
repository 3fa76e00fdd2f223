import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { apiRootOf } from "./github/client.ts";
import { openForge } from "./open.ts";

async function forgeThatAnswers(kind, answers, seen = []) {
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    const [status, body, headers] = answers.shift();
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return openForge(kind, { url: `http://127.0.0.1:${server.address().port}`, credential: { token: "secret" } });
}

const NOW_S = 1_800_000_000;

test.for([
  ["gitea", 429, { "retry-after": "120" }],
  ["gitlab", 429, { "retry-after": "120" }],
  ["github", 403, { "retry-after": "120" }],
  ["github", 403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${NOW_S + 120}` }],
])("%s is sent nothing until its rate limit ends (%i, %j)", async ([kind, status, headers]) => {
  vi.useFakeTimers({ toFake: ["Date"], now: NOW_S * 1000 });
  onTestFinished(() => vi.useRealTimers());
  const answers = [
    [status, '{"message": "API rate limit exceeded"}', headers],
    [200, '{"login": "veto", "username": "veto"}'],
  ];
  const forge = await forgeThatAnswers(kind, answers);
  await expect(forge.whoami()).rejects.toMatchObject({ status: 429 });
  vi.setSystemTime((NOW_S + 119) * 1000);
  await expect(forge.whoami()).rejects.toMatchObject({ status: 429 });
  vi.setSystemTime((NOW_S + 120) * 1000);
  expect(await forge.whoami()).toBe("veto");
});

test("a merge that is answered with 502 is not sent again, nor taken for a refusal", async () => {
  const answers = [
    [502, "<html>"],
    [200, "{}"],
  ];
  const repo = (await forgeThatAnswers("gitea", answers)).repository("owner/app");
  await expect(repo.merge({ number: 1, head: "a" }, "merge")).rejects.toMatchObject({
    name: "ForgeError",
    status: 502,
  });
  expect(answers).toHaveLength(1);
});

test("a write to a renamed repository stays a write, and no token follows a redirect to another host", async () => {
  const seen = [];
  const answers = [
    [301, "", { location: "/api/v1/repos/owner/new/statuses/a" }],
    [201, "{}"],
    [301, "", { location: "http://elsewhere.invalid/" }],
  ];
  const repo = (await forgeThatAnswers("gitea", answers, seen)).repository("owner/app");
  await repo.setStatus("a", {});
  expect(seen).toEqual(["POST /api/v1/repos/owner/app/statuses/a", "POST /api/v1/repos/owner/new/statuses/a"]);
  await expect(repo.describe()).rejects.toThrow("use that address");
});

test.for(["gitea", "github", "gitlab"])(
  "a 404 from %s is not believed while the repository gets one too",
  async (kind) => {
    const repo = (await forgeThatAnswers(kind, Array(2).fill([404, "<html>"]))).repository("owner/app");
    await expect(repo.pull(1)).rejects.toMatchObject({ status: 404 });
  },
);

test.for([
  ["https://github.com/", "https://api.github.com"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com"],
  ["https://api.acme.ghe.com/", "https://api.acme.ghe.com"],
  ["https://git.example.com", "https://git.example.com/api/v3"],
])("the API of %s is at %s", ([url, root]) => expect(apiRootOf(url)).toBe(root));

test.for(["gitea", "github", "gitlab"])("a page that is not %s's API is a clear error", async (kind) => {
  const forge = await forgeThatAnswers(kind, [[200, "<html>"]]);
  await expect(forge.whoami()).rejects.toMatchObject({ name: "ForgeError" });
});
