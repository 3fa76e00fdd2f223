import { type Fleet, type Part, repeat } from "@veto/fleet";
import { Lease, LeaseLost } from "./lease.ts";
import { nextPauseMs } from "./retries.ts";

const PAUSE_MS = 1000;

export type Repeating = ReturnType<typeof repeat>;

/** Work that only one process may do at a time. */
export interface LeasedWork {
  /** Called each time the lease is taken. Returns the pass to repeat, which returns whether the next follows at once. */
  begin(lease: Lease, saved: Map<string, string>): Promise<() => Promise<boolean>>;
  /** The lease is gone, and `error` says why, unless this process is stopping. */
  end(error?: unknown): void;
}

/** Repeats the work every second while this process holds the lease `key`, and otherwise waits for its turn. */
export function repeatWhileHolding(fleet: Fleet, key: string, work: LeasedWork): Repeating {
  let held: { lease: Lease; renewal: Part; pass?: () => Promise<boolean> } | undefined;
  let failure: { pauseMs: number; dueMs: number } | undefined;

  async function take(): Promise<void> {
    const lease = new Lease(fleet, key);
    const saved = await lease.take().catch(() => undefined);
    if (!saved) return;
    held = {
      lease,
      renewal: repeat(
        fleet.settings.lockMs / 4,
        () => lease.renew(),
        () => loop.wake(),
      ),
    };
    held.pass = await work.begin(lease, saved);
  }

  async function release(error?: unknown): Promise<void> {
    const { lease, renewal } = held ?? {};
    held = undefined;
    work.end(error);
    await renewal?.stop();
    await lease?.release().catch(() => undefined);
  }

  async function turn(): Promise<void> {
    try {
      if (!held && Date.now() >= (failure?.dueMs ?? 0)) await take();
      if (!held?.pass) return;
      if (await held.pass()) loop.wake();
      failure = undefined;
    } catch (error) {
      const pauseMs = error instanceof LeaseLost ? 0 : nextPauseMs(failure?.pauseMs, error);
      failure = { pauseMs, dueMs: Date.now() + pauseMs };
      await release(error);
    }
  }

  const loop = repeat(PAUSE_MS, turn, work.end);
  return { wake: loop.wake, stop: () => loop.stop().then(() => release()) };
}
