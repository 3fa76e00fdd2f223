import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { errnoOf } from "@veto/core";
import { type Fleet, luaScript, watchKeysOf } from "@veto/fleet";
import { z } from "zod";

/** In: who asks, for how long, and a holder that is known to be dead. Out: the holder. */
const takeLease = luaScript(
  z.string(),
  `
local holder = redis.call("GET", KEYS[1])
if holder and holder ~= ARGV[1] and holder ~= ARGV[3] then return holder end
redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2])
return ARGV[1]`,
);

/** Renews the lease and changes the state, or does neither. In: the holder, the time, then fields; "" deletes one. */
const writeState = luaScript(
  z.int(),
  `
if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
for at = 3, #ARGV, 2 do
  if ARGV[at + 1] == "" then redis.call("HDEL", KEYS[2], ARGV[at]) else redis.call("HSET", KEYS[2], ARGV[at], ARGV[at + 1]) end
end
redis.call("PEXPIRE", KEYS[1], ARGV[2])
return 1`,
);

export class LeaseLost extends Error {
  override name = "LeaseLost";
}

/** The right to act on one repository, and with it to write its state. At most one process has it. */
export class Lease {
  readonly #fleet: Fleet;
  readonly #keys: { lease: string; state: string };
  readonly #holder = JSON.stringify({ host: hostname(), pid: process.pid, id: randomUUID() });
  #saved = new Map<string, string>();

  constructor(fleet: Fleet, watch: string) {
    this.#fleet = fleet;
    this.#keys = watchKeysOf(watch);
  }

  /** The saved state, or undefined while another process has the lease. */
  async take(): Promise<Map<string, string> | undefined> {
    const { redis, settings } = this.#fleet;
    const ask = (dead: string): Promise<string> =>
      takeLease(redis, [this.#keys.lease], [this.#holder, settings.lockMs, dead]);
    let holder = await ask("");
    if (holder !== this.#holder && hasDiedHere(holder)) holder = await ask(holder);
    if (holder !== this.#holder) return undefined;
    this.#saved = new Map(Object.entries(await redis.hgetall(this.#keys.state)));
    return new Map(this.#saved);
  }

  /** Writes the fields that have changed, all or none. After any failure, only reading again can tell what is saved. */
  async save(fields: Map<string, string>): Promise<void> {
    const changed = [...fields].filter(([name, value]) => this.#saved.get(name) !== value);
    const gone = [...this.#saved.keys()].filter((name) => !fields.has(name)).map((name) => [name, ""]);
    await this.#write(this.#fleet.settings.lockMs, [...changed, ...gone].flat());
    this.#saved = fields;
  }

  renew(): Promise<void> {
    return this.#write(this.#fleet.settings.lockMs, []);
  }

  release(): Promise<void> {
    return this.#write(0, []);
  }

  async #write(leaseMs: number, fields: string[]): Promise<void> {
    const { lease, state } = this.#keys;
    const written = await writeState(this.#fleet.redis, [lease, state], [this.#holder, leaseMs, ...fields]).catch(
      (cause: unknown) => {
        throw new LeaseLost("Redis did not confirm the lease", { cause });
      },
    );
    if (written !== 1) throw new LeaseLost("the lease has run out");
  }
}

/** Saves a restarted service the wait for its own old lease. Being wrong is safe: the other's next write fails. */
function hasDiedHere(holder: string): boolean {
  const { host, pid } = z.object({ host: z.string(), pid: z.int().positive() }).parse(JSON.parse(holder));
  try {
    return host === hostname() && !process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === "ESRCH";
  }
}
