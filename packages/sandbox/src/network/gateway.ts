import { connect, type Socket } from "node:net";
import type { Hosts, Loopback } from "../contract.ts";
import { type HostRule, isListed, type Target } from "./addresses.ts";
import { listenOn } from "./listeners.ts";
import { Names } from "./names.ts";
import { createProxy } from "./proxy.ts";
import { Router } from "./router.ts";
import { GATEWAY, type GatewaySettings, hostsIn } from "./settings.ts";

/** ssh, HTTP, HTTPS and git. */
const USUAL_PORTS = [22, 80, 443, 9418];
/** Each one holds two of the worker's descriptors. */
const MAX_CONNECTIONS = 1024;

export interface Gateway {
  /** Ends every connection. */
  close(): void;
  /** Complete once it is closed. */
  hosts(): Hosts;
}

/** The only way out of a networked command's loopback: an HTTP proxy, and relays for the programs that use none. */
export async function openGateway(loopback: Loopback, settings: GatewaySettings): Promise<Gateway> {
  const router = new Router(settings);
  const proxy = createProxy(router);
  const names = new Names();
  // A repository may name the worker's proxy itself. The gateway answers in its place, so that the rules still hold.
  const proxies: HostRule[] = hostsIn(settings.upstreams.map(({ url }) => url).join(" "));
  const ports = [GATEWAY.port, ...USUAL_PORTS, ...[...settings.listed, ...proxies].flatMap(({ port }) => port ?? [])];
  const listeners = await listenOn(loopback, [...new Set(ports)]);
  const open = new Set<Socket>();

  const accept = (socket: Socket): void => {
    if (open.size >= MAX_CONNECTIONS) return void socket.destroy();
    open.add(socket);
    socket.on("error", () => {}).once("close", () => open.delete(socket));
    socket.setNoDelay();
    const target = { host: names.hostAt(socket.localAddress ?? ""), port: socket.localPort ?? 0 };
    const isRegistry = isListed(target, settings.listed);
    if (target.port === GATEWAY.port || (!isRegistry && isListed(target, proxies))) proxy.serve(socket);
    else relay(socket, target, router).catch(() => socket.destroy());
  };
  for (const server of listeners.servers) server.on("connection", accept).on("error", () => {});
  if (listeners.nameServer) names.serve(listeners.nameServer);

  return {
    close() {
      listeners.close();
      proxy.close();
      for (const socket of open) socket.destroy();
    },
    hosts: () => router.hosts(),
  };
}

async function relay(inside: Socket, target: Target, router: Router): Promise<void> {
  inside.allowHalfOpen = true;
  const route = await router.route(target);
  if (route.kind !== "direct" || inside.destroyed) return void inside.resetAndDestroy();
  const outside = connect({ ...target, lookup: route.lookup, allowHalfOpen: true, noDelay: true });
  outside.once("connect", () => router.note("reached", target));
  outside.on("error", () => {
    router.note("failed", target);
    inside.resetAndDestroy();
  });
  inside.once("close", () => outside.destroySoon());
  inside.pipe(outside).pipe(inside);
}
