// OAuth's authorization code flow, with PKCE. None of these routes takes a token.
import type { CookieSerializeOptions } from "@fastify/cookie";
import { type Connection, Connections, identify, oauthServer } from "@veto/forge";
import type { FastifyInstance, FastifyRequest } from "fastify";
import * as oauth from "openid-client";
import { z } from "zod";
import { Cached } from "../access/cached.ts";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import { requirePageHeader, SESSION_COOKIE } from "./api.ts";

const ATTEMPT_COOKIE = "veto_sign_in";
const ATTEMPT_MS = 10 * 60_000;

/** What ties the forge's answer to the browser that asked for it. */
const attemptSchema = z.object({ state: z.string(), verifier: z.string(), next: z.string(), expiresMs: z.number() });
type Attempt = z.infer<typeof attemptSchema>;

/** Only a fragment, so that signing in can lead nowhere but to the page. */
const startQuery = z.object({ next: z.string().max(1000).startsWith("#").catch("") });

type ForgeRequest = FastifyRequest<{ Params: { name: string } }>;

export function signInRoutes(app: FastifyInstance, { fleet, sessions }: Producer): void {
  const { log, monitor } = fleet.service;
  const connections = new Connections(fleet);
  const offered = new Cached(async () => (await connections.all()).filter(({ oauth_client_id }) => oauth_client_id));
  const allOffered = (): Promise<Connection[]> => monitor.during(["store"], offered.get(""));
  const offeredAs = async (wanted: string): Promise<Connection> =>
    (await allOffered()).find(({ name }) => name === wanted) ?? notFound("forge to sign in with");
  const pageUrl = (): URL => new URL(`${fleet.settings.publicUrl ?? app.listeningOrigin}/`);
  const callbackUrl = ({ name }: Connection): URL => new URL(`auth/${name}/callback`, pageUrl());
  const cookieOptions = (): CookieSerializeOptions => {
    const { pathname, protocol } = pageUrl();
    return { path: pathname, httpOnly: true, sameSite: "lax", secure: protocol === "https:" };
  };

  async function configure(connection: Connection): Promise<oauth.Configuration> {
    const { scope: _scope, ...server } = oauthServer(connection);
    const { oauth_secret } = await connections.credentialsOf(connection);
    const configuration = new oauth.Configuration(server, connection.oauth_client_id ?? "", oauth_secret);
    if (server.issuer.startsWith("http:")) oauth.allowInsecureRequests(configuration);
    return configuration;
  }

  async function startSession(connection: Connection, { state, verifier }: Attempt, query: URLSearchParams) {
    const answer = callbackUrl(connection);
    answer.search = query.toString();
    // Forges spell their issuer in several ways. The callback's path already says which forge has answered.
    answer.searchParams.delete("iss");
    const checks = { expectedState: state, pkceCodeVerifier: verifier };
    const { access_token, expires_in } = await oauth.authorizationCodeGrant(
      await configure(connection),
      answer,
      checks,
    );
    const login = await identify(connection, access_token);
    log.info({ forge: connection.name, tenant: connection.tenant, by: login }, "signed in");
    return sessions.start(connection, login, access_token, expires_in);
  }

  app.get("/auth/forges", async () => ({ forges: (await allOffered()).map(({ name, kind }) => ({ name, kind })) }));

  app.get("/auth/:name/start", async ({ params, query }: ForgeRequest, reply) => {
    const connection = await offeredAs(params.name);
    const attempt: Attempt = {
      state: oauth.randomState(),
      verifier: oauth.randomPKCECodeVerifier(),
      next: startQuery.parse(query).next,
      expiresMs: Date.now() + ATTEMPT_MS,
    };
    const { href } = oauth.buildAuthorizationUrl(await configure(connection), {
      redirect_uri: callbackUrl(connection).href,
      scope: oauthServer(connection).scope,
      state: attempt.state,
      code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    });
    const sealed = await sessions.seal(`sign-in/${connection.name}`, attempt);
    return reply.setCookie(ATTEMPT_COOKIE, sealed, cookieOptions()).redirect(href);
  });

  app.get("/auth/:name/callback", async ({ params, cookies, url }: ForgeRequest, reply) => {
    const connection = await offeredAs(params.name);
    const attempt = await sessions.unseal(`sign-in/${connection.name}`, attemptSchema, cookies[ATTEMPT_COOKIE] ?? "");
    const page = pageUrl();
    page.hash = attempt?.next ?? "";
    reply.clearCookie(ATTEMPT_COOKIE, cookieOptions());
    if (!attempt) return reply.redirect(withProblem(page, "expired"));
    try {
      const { cookie, expires } = await startSession(connection, attempt, new URL(url, page).searchParams);
      return reply.setCookie(SESSION_COOKIE, cookie, { ...cookieOptions(), expires }).redirect(page.href);
    } catch (err) {
      const refusal =
        err instanceof oauth.AuthorizationResponseError || err instanceof oauth.ResponseBodyError
          ? err.error
          : undefined;
      log.warn({ err, refusal, forge: connection.name }, "a sign-in failed");
      return reply.redirect(withProblem(page, refusal === "access_denied" ? "denied" : "failed"));
    }
  });

  app.post("/auth/sign-out", async (request, reply) => {
    requirePageHeader(request);
    await monitor.during(["redis"], sessions.end(request.cookies[SESSION_COOKIE] ?? ""));
    return reply.clearCookie(SESSION_COOKIE, cookieOptions()).code(204).send();
  });
}

function withProblem(page: URL, code: "denied" | "expired" | "failed"): string {
  return new URL(`?sign_in_error=${code}${page.hash}`, page).href;
}
