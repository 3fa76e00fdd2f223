import fc from "fast-check";
import { expect, test } from "vitest";
import { Capture, Log } from "./output.ts";

const chunks = fc.array(fc.uint8Array({ maxLength: 40 }).map(Buffer.from), { maxLength: 12 });

test("a log is whole up to its limit, and past it keeps the start and the end, however the output is split", () => {
  const holds = (parts, half) => {
    const log = new Log(2 * half);
    for (const part of parts) log.add(part);
    const all = Buffer.concat(parts);
    const note = Buffer.from(`\n[veto: ${all.length - 2 * half} bytes cut here; see limits.log_mb]\n`);
    const cut = Buffer.concat([all.subarray(0, half), note, all.subarray(-half)]);
    expect(log.result()).toEqual(all.length <= 2 * half ? all : cut);
  };
  fc.assert(fc.property(chunks, fc.integer({ min: 1, max: 60 }), holds), { seed: 1 });
});

test("a capture keeps the first bytes, and says whether there were more", () => {
  const holds = (parts, limit) => {
    const capture = new Capture(limit);
    for (const part of parts) capture.add(part);
    const all = Buffer.concat(parts);
    expect(capture.result()).toEqual({ bytes: all.subarray(0, limit), cut: all.length > limit });
  };
  fc.assert(fc.property(chunks, fc.nat(120), holds), { seed: 1 });
});
