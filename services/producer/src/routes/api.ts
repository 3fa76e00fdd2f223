import { InputError, LIMITS, parseJson, type Scope, validate } from "@veto/core";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { z } from "zod";
import { requireScope } from "../access/permit.ts";
import type { Identity } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound, Refusal } from "../problem.ts";

declare module "fastify" {
  interface FastifyRequest {
    caller: Identity;
  }
  interface FastifyContextConfig {
    /** `token` is any valid one. Default: `operator`. */
    access?: Scope | "token" | "operator";
    /** The route shows a person only what `mayRead` allows. Any other route answers a person 404. */
    people?: boolean;
    /** A hanging request is cut off with 503 once one of these is found to be down. */
    needs?: ("redis" | "store")[];
    /** The statuses to document, beyond those that any route may give. */
    refusals?: number[];
  }
}

export const SESSION_COOKIE = "veto_session";

export type Api = ReturnType<typeof asApi>;

/** Holds each route that is added to `app` to its `config` and its zod schemas. A body's `title` names it in errors. */
export function asApi(app: FastifyInstance, producer: Producer) {
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart }) => (data) => ({
    value: validate(schema, httpPart === "body" ? jsonOf(data) : data, schema.meta()?.title ?? "query"),
  }));
  // An answer's schema types and documents it. Parsing it again would only cost time.
  app.setSerializerCompiler(() => (answer) => JSON.stringify(answer));
  // Before the body is read, so that a stranger cannot make the producer hold one.
  app.addHook("onRequest", async (request) => {
    const { access = "operator", people, url } = request.routeOptions.config;
    const route = `${request.method} ${url}`;
    request.caller = await identify(producer, request);
    if (request.caller.forge && !people) notFound("route");
    if (access === "operator") {
      if (!request.caller.operator) throw new Refusal(403, `${route} needs the operator's token`);
    } else if (access !== "token") requireScope(request.caller, access, route);
  });
  app.addHook("onRoute", (route) => {
    const { handler, config: { needs } = {} } = route;
    const { monitor } = producer.fleet.service;
    route.bodyLimit ??= LIMITS.settingsBytes;
    if (needs) route.handler = (...call) => monitor.during(needs, Promise.resolve(handler.apply(app, call)));
  });
  return app.withTypeProvider<ZodTypeProvider>();
}

export async function identify(producer: Producer, request: FastifyRequest): Promise<Identity> {
  const { tokens, sessions, fleet } = producer;
  const token = /^Bearer +(\S+) *$/i.exec(request.headers.authorization ?? "")?.[1];
  const cookie = request.cookies[SESSION_COOKIE];
  if (token) {
    const caller = await fleet.service.monitor.during(["store"], tokens.identify(token));
    return caller ?? unauthorized("the token is unknown, revoked or expired");
  }
  if (!cookie) unauthorized("send a token, as `Authorization: Bearer TOKEN`");
  if (request.method !== "GET") requirePageHeader(request);
  const person = await fleet.service.monitor.during(["redis", "store"], sessions.identify(cookie));
  return person ?? unauthorized("the session has ended; sign in again");
}

/** Another site can make a browser send the cookie, but not a header of its own choosing. */
export function requirePageHeader({ headers }: FastifyRequest): void {
  if (!headers["x-veto-page"]) throw new Refusal(403, "a request with a session needs the header `X-Veto-Page: 1`");
}

function unauthorized(detail: string): never {
  throw new Refusal(401, detail, { "www-authenticate": "Bearer" });
}

export function jsonOf(body: Buffer | null): unknown {
  if (!body?.length) throw new InputError("the body is empty; expected JSON");
  return parseJson(new TextDecoder().decode(body), "the body is not usable JSON");
}
