import { InputError, LIMITS, parseJson } from "@veto/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { requireScope } from "../access/permit.ts";
import type { Identity } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { Refusal } from "../problem.ts";
import { BYTES, type Route } from "./route.ts";

type Request = FastifyRequest<{ Params: Record<string, string>; Body: Buffer | undefined }>;

export function mountRoute(app: FastifyInstance, producer: Producer, route: Route): void {
  const { monitor } = producer.fleet.service;
  app.route<{ Params: Record<string, string>; Body: Buffer | undefined }>({
    method: route.method,
    url: route.path,
    bodyLimit: route.maxBodyBytes ?? LIMITS.settingsBytes,
    // Before the body is read, so that a stranger cannot make the producer hold one.
    async onRequest(request) {
      request.setDecorator("caller", await authorize(producer, route, request));
    },
    async handler(request, reply) {
      const work = route.handle({
        producer,
        caller: request.getDecorator<Identity>("caller"),
        parameter: Object.values(request.params)[0] ?? "",
        query: { ...Object(request.query) },
        body: bodyOf(route, request),
        deadline: (timeoutMs) => deadline(reply, timeoutMs),
      });
      const answer = await (route.needs.length > 0 ? monitor.during(route.needs, work) : work);
      if (typeof route.answer === "string") reply.type(route.answer);
      return reply.code(route.status ?? 200).send(answer);
    },
  });
}

export async function identify({ tokens, fleet }: Producer, request: FastifyRequest): Promise<Identity> {
  const token = /^Bearer +(\S+) *$/i.exec(request.headers.authorization ?? "")?.[1];
  const caller = token && (await fleet.service.monitor.during(["store"], tokens.identify(token)));
  if (caller) return caller;
  const detail = token ? "the token is unknown or revoked" : "send a token, as `Authorization: Bearer TOKEN`";
  throw new Refusal(401, detail, { "www-authenticate": "Bearer" });
}

async function authorize(
  producer: Producer,
  { access, method, path }: Route,
  request: FastifyRequest,
): Promise<Identity> {
  const caller = await identify(producer, request);
  if (access === "operator" && !caller.operator) throw new Refusal(403, `${method} ${path} needs the operator's token`);
  if (access !== "operator" && access !== "token") requireScope(caller, access, `${method} ${path}`);
  return caller;
}

function bodyOf(route: Route, { body }: Request): unknown {
  if (route.body === undefined || route.body === BYTES) return body;
  if (!body?.length) throw new InputError("the body is empty; expected JSON");
  return parseJson(new TextDecoder().decode(body), "the body is not usable JSON");
}

function deadline(reply: FastifyReply, timeoutMs: number): AbortSignal {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), timeoutMs).unref();
  reply.raw.once("close", () => {
    clearTimeout(timer);
    controller.abort();
  });
  return controller.signal;
}
