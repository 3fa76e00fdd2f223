import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const problem = (status, detail, headers = {}) => ({
  status,
  headers,
  body: { type: "about:blank", title: "Refused", status, detail },
});

export const receipts = ({ body }) => ({
  status: 202,
  body: { reviews: JSON.parse(body).map(({ id }) => ({ id, state: "queued" })) },
});

/**
 * A server for the failures that a real producer will not stage on demand. It gives the answers in turn, and the last
 * for ever. An answer is `{status, headers, body}`, a function of the request, "drop" or "hang".
 */
export async function scriptedServer(...answers) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await buffer(incoming), at: performance.now() };
    const next = answers[Math.min(requests.length, answers.length - 1)];
    requests.push(request);
    if (next === "hang") return;
    if (next === "drop") return void incoming.socket.destroy();
    const answer = typeof next === "function" ? next(request) : next;
    response.writeHead(answer.status ?? 200, answer.headers);
    response.end(typeof answer.body === "string" ? answer.body : JSON.stringify(answer.body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  onTestFinished(close);
  return { url, requests, close };
}
