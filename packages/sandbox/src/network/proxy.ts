import type { lookup } from "node:dns";
import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { urlToHttpOptions } from "node:url";
import { type PrepareRequestFunction, RequestError, Server } from "proxy-chain";
import { orUndefined } from "../if-present.ts";
import { formatTarget, normalHost, type Target } from "./addresses.ts";
import { type Router, refusalText } from "./router.ts";

/** From here on, proxy-chain's statuses say that it got no answer. */
const NO_ANSWER = 590;

export interface HttpProxy {
  serve(socket: Socket): void;
  /** Notes what became of the tunnels that are still open. */
  close(): void;
}

/** An HTTP proxy that asks the router about every request. A redirect is a new request, so it is checked too. */
export function createProxy(router: Router): HttpProxy {
  const httpAgent = new Agent({ keepAlive: true });
  const requests = new WeakMap<IncomingMessage, Target>();
  const tunnels = new Map<number, Target>();

  const prepareRequestFunction: PrepareRequestFunction = async ({ request, hostname, port, isHttp, connectionId }) => {
    const host = normalHost(hostname);
    // proxy-chain would leave the error of a malformed login uncaught.
    const isSound = !isHttp || orUndefined(() => urlToHttpOptions(new URL(request.url ?? ""))) !== undefined;
    if (!host || !port || !isSound) throw answer("The address is malformed.", 400);
    const target = { host, port };
    const route = await router.route(target, isHttp ? "http" : "https");
    if (route.kind === "refused") throw answer(refusalText(formatTarget(target)), 403);
    if (route.kind === "unknown") throw answer(`The name ${host} does not resolve.`, 502);
    if (request.socket.destroyed) throw answer("The command has closed the connection.", 400);
    if (isHttp) requests.set(request, target);
    else tunnels.set(connectionId, target);
    if (route.kind === "upstream") return { httpAgent, upstreamProxyUrl: route.url, customTag: connectionId };
    return { httpAgent, dnsLookup: route.lookup as typeof lookup };
  };
  const proxy = new Server({ prepareRequestFunction, authRealm: "Veto" });

  const settle = (connectionId: number): void => {
    const target = tunnels.get(connectionId);
    tunnels.delete(connectionId);
    if (target && proxy.getConnectionStats(connectionId)?.trgRxBytes) router.note("reached", target);
  };
  proxy.on("connectionClosed", ({ connectionId }: { connectionId: number }) => settle(connectionId));
  proxy.on("tunnelConnectFailed", ({ customTag }: { customTag: number }) => {
    const target = tunnels.get(customTag);
    tunnels.delete(customTag);
    if (target) router.note("failed", target);
  });
  proxy.server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    response.once("close", () => {
      const target = requests.get(request);
      if (!target || !response.headersSent) return;
      if (response.statusCode < NO_ANSWER) router.note("reached", target);
      if (response.statusCode >= 500 || response.statusCode === 429) router.note("failed", target);
    });
  });
  return {
    serve: (socket) => void proxy.server.emit("connection", socket),
    close() {
      for (const connectionId of [...tunnels.keys()]) settle(connectionId);
      httpAgent.destroy();
    },
  };
}

/** proxy-chain knows its error by the class's name, which a bundler changes. */
function answer(message: string, status: number): Error {
  return Object.assign(new RequestError(message, status), { name: "RequestError" });
}
