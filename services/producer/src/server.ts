import cookies from "@fastify/cookie";
import { STATUS_ROUTES } from "@veto/fleet";
import type { Page } from "@veto/page";
import { type FastifyInstance, type FastifyReply, fastify } from "fastify";
import type { Producer } from "./context.ts";
import { Refusal, toRefusal } from "./problem.ts";
import { asApi, identify } from "./routes/api.ts";
import { auditRoute } from "./routes/audit.ts";
import { eventRoutes } from "./routes/events.ts";
import { evidenceRoutes } from "./routes/evidence.ts";
import { flakyRoutes } from "./routes/flaky.ts";
import { forgeRoutes } from "./routes/forges.ts";
import { hookRoute } from "./routes/hooks.ts";
import { inboxRoutes } from "./routes/inbox.ts";
import { liveRoutes } from "./routes/live.ts";
import { openApiRoute } from "./routes/openapi.ts";
import { reviewRoutes } from "./routes/reviews.ts";
import { secretRoutes } from "./routes/secrets.ts";
import { signInRoutes } from "./routes/sign-in.ts";
import { signoffRoutes } from "./routes/signoff.ts";
import { teamRoutes } from "./routes/teams.ts";
import { webhookRoutes } from "./routes/webhooks.ts";

const ROUTES = [
  openApiRoute,
  reviewRoutes,
  liveRoutes,
  signoffRoutes,
  inboxRoutes,
  flakyRoutes,
  secretRoutes,
  evidenceRoutes,
  eventRoutes,
  auditRoute,
  forgeRoutes,
  webhookRoutes,
  teamRoutes,
];

/** An id of 200 characters, each of up to 12 once encoded. */
const PARAMETER_LENGTH = 2400;
const REQUEST_TIMEOUT_MS = 300_000;

export function createServer(producer: Producer, page: Page): FastifyInstance {
  const { service } = producer.fleet;
  const refuse = (error: unknown, reply: FastifyReply): FastifyReply => {
    const refusal = toRefusal(error, reply.request.routeOptions.bodyLimit);
    if (refusal.status === 500) service.log.error({ err: error, url: reply.request.url }, "a request failed");
    return reply
      .code(refusal.status)
      .headers(refusal.headers)
      .type("application/problem+json")
      .send(refusal.toProblem());
  };
  const app = fastify({
    routerOptions: { maxParamLength: PARAMETER_LENGTH },
    requestTimeout: REQUEST_TIMEOUT_MS,
    return503OnClosing: false,
    frameworkErrors: (error, _request, reply) => refuse(error, reply),
  });
  app.register(cookies);
  app.decorateRequest("caller");
  // The route says what its body is. `curl -d` labels JSON as a form, and that is no reason to refuse it.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  app.setErrorHandler((error, _request, reply) => refuse(error, reply));
  app.setNotFoundHandler(async (request) => {
    if (request.url.startsWith("/v1/")) await identify(producer, request);
    throw new Refusal(404, "there is no such route; /v1/openapi.json lists them");
  });
  app.addHook("onSend", (_request, reply, _payload, done) => {
    reply.headers({
      "content-security-policy": page.contentSecurityPolicy,
      "x-content-type-options": "nosniff",
      "referrer-policy": "no-referrer",
      "cache-control": "no-store",
      ...(service.stopping && { connection: "close" }),
    });
    done();
  });
  app.addHook("onResponse", ({ routeOptions: { url }, method }, { statusCode }, done) => {
    producer.metrics.requests.inc({ route: url ?? "other", method: url ? method : "other", status: statusCode });
    done();
  });

  app.register(async (scope) => {
    const api = asApi(scope, producer);
    for (const add of ROUTES) await add(api, producer);
  });
  app.register(async (scope) => signInRoutes(scope, producer));
  hookRoute(app, producer);
  for (const { route, contentType, body } of page.files)
    app.get(route, (_request, reply) => reply.type(contentType).send(body));
  for (const [path, answer] of Object.entries(STATUS_ROUTES)) {
    app.get(path, async (_request, reply) => {
      const { status, contentType, body } = await answer(service);
      return reply.code(status).type(contentType).send(body);
    });
  }
  return app;
}
