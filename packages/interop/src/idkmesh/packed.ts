import { Fault, InputError, LIMITS, messageOf, sha256, validate } from "@veto/core";
import { z } from "zod";
import { type Candidate, type Entry, isSafeLocator } from "./candidate.ts";
import { demand, WORKER_AT_FAULT } from "./hard-error.ts";

const SCHEMA = "veto.candidate.v1";

/** A packed candidate is this as one line of JSON, and then each file's bytes in turn. It holds no digest to trust. */
const indexSchema = z.object({
  schema: z.literal(SCHEMA),
  holds_plan: z.boolean().default(false),
  files: z.array(z.object({ locator: z.string(), size: z.int().min(0) })),
  outside: z.array(z.string()).default([]),
});
type Index = z.infer<typeof indexSchema>;

export async function packCandidate(candidate: Candidate, locators: string[]): Promise<Buffer> {
  const index: Index = { schema: SCHEMA, holds_plan: candidate.holdsPlan, files: [], outside: [] };
  const contents: Buffer[] = [];
  let total = 0;
  for (const locator of new Set(locators.filter(isSafeLocator))) {
    const entry = await candidate.look(locator);
    if (entry === "outside") index.outside.push(locator);
    if (typeof entry === "string") continue;
    total += entry.size;
    if (total > LIMITS.blobBytes) {
      throw new InputError(`with ${locator}, the bundle's patch and logs are over ${LIMITS.blobBytes >> 20} MB`);
    }
    const bytes = await entry.read();
    index.files.push({ locator, size: bytes.length });
    contents.push(bytes);
  }
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...contents]);
}

export function unpackCandidate(packed: Buffer): Candidate {
  let offset = packed.indexOf("\n") + 1;
  const index = readIndex(packed.subarray(0, offset));
  const entries = new Map<string, Entry>(index.outside.map((locator) => [locator, "outside"]));
  for (const { locator, size } of index.files) {
    demand(!entries.has(locator), WORKER_AT_FAULT, "the packed candidate root lists a file twice");
    const bytes = packed.subarray(offset, offset + size);
    entries.set(locator, { size, digest: async () => sha256(bytes), read: async () => bytes });
    offset += size;
  }
  demand(offset === packed.length, WORKER_AT_FAULT, "the packed candidate root is not as long as its index says");
  return { holdsPlan: index.holds_plan, look: async (locator) => entries.get(locator) ?? "absent" };
}

function readIndex(line: Buffer): Index {
  try {
    return validate(indexSchema, JSON.parse(line.toString()), "its index");
  } catch (error) {
    throw new Fault(WORKER_AT_FAULT, `the candidate root is not packed as ${SCHEMA}: ${messageOf(error)}`);
  }
}
