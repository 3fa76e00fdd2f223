// People who have signed in with a forge. A session lives in its cookie, encrypted with the forge key, so Veto stores
// nobody's token and a stranger who signs in takes no room.
//
//   veto:signed-out:DIGEST   text   when a person last signed out, for as long as a session can last
import { digestOf, normalizeRepo } from "@veto/core";
import { type Fleet, throwUnavailable } from "@veto/fleet";
import { type Connection, Connections, readableWatches, watchOf } from "@veto/forge";
import { type Cipher, loadForgeKey } from "@veto/store";
import { z } from "zod";
import { Cached } from "./cached.ts";
import type { Identity } from "./tokens.ts";

const LONGEST_SESSION_MS = 8 * 3_600_000;
/** How long a person goes on reading a repository after the forge has taken that right away. */
const RIGHT_FRESH_MS = 60_000;

const sessionSchema = z.object({
  forge: z.string(),
  /** A session ends when its forge is connected to another address, tenant or application. */
  connection: z.string(),
  login: z.string(),
  token: z.string(),
  startedMs: z.number(),
  expiresMs: z.number(),
});
type Session = z.infer<typeof sessionSchema>;

const fingerprint = ({ kind, url, tenant, oauth_client_id }: Connection): string =>
  digestOf([kind, url, tenant, oauth_client_id ?? null]);
const signedOutKey = ({ forge, login }: Session): string => `veto:signed-out:${digestOf([forge, login]).slice(-32)}`;

export class Sessions {
  readonly #fleet: Fleet;
  readonly #connections: Cached<Connection | undefined>;
  readonly #key: Cached<Cipher>;
  readonly #rights = new Cached(async () => false, RIGHT_FRESH_MS);

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#connections = new Cached(async (name) => new Connections(fleet).get(name));
    this.#key = new Cached(() => loadForgeKey(fleet.env));
  }

  /** Returns the cookie's value. The session ends no later than the forge's token. */
  async start(
    connection: Connection,
    login: string,
    token: string,
    tokenLastsS = Number.POSITIVE_INFINITY,
  ): Promise<{ cookie: string; expires: Date }> {
    const startedMs = Date.now();
    const expiresMs = startedMs + Math.min(LONGEST_SESSION_MS, tokenLastsS * 1000);
    const session: Session = {
      forge: connection.name,
      connection: fingerprint(connection),
      login,
      token,
      startedMs,
      expiresMs,
    };
    return { cookie: await this.seal("session", session), expires: new Date(expiresMs) };
  }

  async identify(cookie: string): Promise<Identity | undefined> {
    const session = await this.unseal("session", sessionSchema, cookie);
    const connection = session && (await this.#connections.get(session.forge));
    if (!connection || fingerprint(connection) !== session.connection) return undefined;
    const signedOutMs = Number(await this.#fleet.redis.get(signedOutKey(session)).catch(throwUnavailable));
    if (session.startedMs <= signedOutMs) return undefined;
    return {
      name: session.login,
      tenant: connection.tenant,
      scopes: ["read", "signoff"],
      expires_at: new Date(session.expiresMs).toISOString(),
      forge: connection.name,
      operator: false,
      mayRead: (repo) => this.#mayRead(connection, session, repo),
    };
  }

  /** Ends the person's sessions in every browser, so that a copy of the cookie is of no use either. */
  async end(cookie: string): Promise<void> {
    const session = await this.unseal("session", sessionSchema, cookie);
    if (session)
      await this.#fleet.redis.set(signedOutKey(session), Date.now(), "PX", LONGEST_SESSION_MS).catch(throwUnavailable);
  }

  /** A value that a browser can hold, but neither read nor alter. */
  async seal(purpose: string, value: { expiresMs: number }): Promise<string> {
    return (await this.#key.get("")).encrypt(JSON.stringify(value), `cookies/${purpose}`);
  }

  /** Undefined once it has expired, and if this fleet did not seal it for this purpose. */
  async unseal<Value extends { expiresMs: number }>(
    purpose: string,
    schema: z.ZodType<Value>,
    sealed: string,
  ): Promise<Value | undefined> {
    try {
      const value = schema.parse(JSON.parse((await this.#key.get("")).decrypt(sealed, `cookies/${purpose}`)));
      return value.expiresMs > Date.now() ? value : undefined;
    } catch {
      return undefined;
    }
  }

  #mayRead(connection: Connection, { forge, login, startedMs, token }: Session, repo: string): Promise<boolean> {
    return this.#rights.get(JSON.stringify([forge, login, startedMs, normalizeRepo(repo)]), async () => {
      const watch = await watchOf(this.#fleet, { tenant: connection.tenant, address: repo });
      return watch !== undefined && (await readableWatches(connection, token, [watch])).length > 0;
    });
  }
}
