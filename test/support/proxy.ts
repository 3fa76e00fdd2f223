import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { freePort } from "./redis.ts";

/**
 * A TCP proxy on loopback to a port of the test's own. `cut` holds back all bytes in both directions, as a partition
 * does, for the connections whose first bytes hold `mark`. `heal` lets them through again.
 */
export async function proxyForTest(target = 0) {
  const links = new Set();
  let cutMark: string | undefined;
  const apply = ({ greeting, sockets }) => {
    for (const socket of sockets)
      cutMark !== undefined && greeting.includes(cutMark) ? socket.pause() : socket.resume();
  };
  const server = createServer({ noDelay: true }, (client) => {
    client.on("error", () => {});
    client.once("data", (first) => {
      const upstream = connect({ port: proxy.target, host: "127.0.0.1", noDelay: true }).on("error", () => {});
      const link = { greeting: first.toString("latin1"), sockets: [client, upstream] };
      links.add(link);
      client.pause().unshift(first);
      for (const [from, to] of [link.sockets, link.sockets.toReversed()]) {
        from.on("data", (chunk) => to.write(chunk));
        from.on("close", () => links.delete(link) && to.resume().end());
      }
      apply(link);
    });
  });
  const cut = (mark) => {
    cutMark = mark;
    links.forEach(apply);
  };
  const proxy = { port: await freePort(), target, cut: (mark = "") => cut(mark), heal: () => cut(undefined) };
  await once(server.listen(proxy.port, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const { sockets } of links) for (const socket of sockets) socket.destroy();
  });
  return proxy;
}
