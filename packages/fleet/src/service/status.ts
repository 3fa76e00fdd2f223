import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { errnoOf, InputError, messageOf } from "@veto/core";
import type { Part, Service } from "./service.ts";

export interface Address {
  host: string;
  /** 0 takes any free port. */
  port: number;
}

export interface Listener extends Part {
  url: string;
}

export interface StatusAnswer {
  status: number;
  contentType: string;
  body: string;
}

const READY_MAX_AGE_MS = 500;

const json = (status: number, body: object): StatusAnswer => ({
  status,
  contentType: "application/json",
  body: `${JSON.stringify(body)}\n`,
});

/** The routes that every service has. They need no token. */
export const STATUS_ROUTES: Record<string, (service: Service) => Promise<StatusAnswer>> = {
  "/healthz": async () => json(200, { status: "ok" }),
  "/readyz": async ({ monitor, stopping, name }) => {
    const problems = stopping ? { [name]: "stopping" } : await monitor.problems(monitor.names(), READY_MAX_AGE_MS);
    const ready = Object.keys(problems).length === 0;
    return json(ready ? 200 : 503, { ready, problems });
  },
  "/metrics": async ({ registry }) => ({
    status: 200,
    contentType: registry.contentType,
    body: await registry.metrics(),
  }),
};

/** A server with nothing but the status routes. */
export async function serveStatus(service: Service, address: Address): Promise<Listener> {
  const server = createServer(async (request, response) => {
    const route = Object.entries(STATUS_ROUTES).find(([path]) => path === request.url?.split("?")[0])?.[1];
    const { status, contentType, body } = route
      ? await route(service).catch((error: unknown) => json(500, { detail: messageOf(error) }))
      : json(404, { detail: `this service has only ${Object.keys(STATUS_ROUTES).join(", ")}` });
    response.writeHead(status, { "content-type": contentType }).end(body);
  });
  const url = await listen(server, service, address);
  return {
    url,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

/** Opens the port, and logs the address that it got. */
export async function listen(server: Server, { log }: Service, { host, port }: Address): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const why = errnoOf(error) === "EADDRINUSE" ? "the port is taken; choose another with --port" : messageOf(error);
    throw new InputError(`cannot listen on ${host}:${port}: ${why}`, { cause: error });
  }
  const bound = server.address();
  const boundPort = typeof bound === "object" && bound ? bound.port : port;
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${boundPort}`;
  log.info({ url, port: boundPort }, "listening");
  return url;
}
