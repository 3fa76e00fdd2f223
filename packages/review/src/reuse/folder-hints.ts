import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "@veto/core";
import { z } from "zod";
import type { ReviewOptions } from "../options.ts";

/** Hints are filed by the period in which they were set, so that old ones go without being read. */
const PERIOD_MS = 14 * 86_400_000;

const fileSchema = z.object({ value: z.unknown(), untilMs: z.number() });

/** Hints for reviews that have no Redis. */
export function hintsInFolder(folder: string): NonNullable<ReviewOptions["hints"]> {
  const periods = (): string[] => [0, 1].map((back) => String(Math.floor(Date.now() / PERIOD_MS) - back));
  const nameOf = (key: string): string => sha256(key).slice(-40);
  const read = async (period: string, key: string): Promise<z.output<typeof fileSchema>> =>
    fileSchema.parse(JSON.parse(await readFile(join(folder, period, nameOf(key)), "utf8")));
  const write = async (key: string, value: unknown, keptS: number): Promise<void> => {
    const current = join(folder, periods()[0] ?? "");
    if (await mkdir(current, { recursive: true, mode: 0o700 })) {
      const old = (await readdir(folder)).filter((name) => /^\d+$/.test(name) && !periods().includes(name));
      for (const name of old) await rm(join(folder, name), { recursive: true, force: true });
    }
    const draft = join(current, randomUUID());
    await writeFile(draft, JSON.stringify({ value, untilMs: Date.now() + keptS * 1000 }));
    await rename(draft, join(current, nameOf(key)));
  };
  return {
    async get(key) {
      for (const period of periods()) {
        const hint = await read(period, key).catch(() => undefined);
        if (hint) return hint.untilMs > Date.now() ? hint.value : undefined;
      }
      return undefined;
    },
    set: (key, value, keptS) => write(key, value, keptS).catch(() => {}),
  };
}
