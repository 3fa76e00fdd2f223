import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { createSigner, generateKeyPem } from "@veto/attest";
import { errnoOf, InputError, messageOf } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../io.ts";

export function keygenCommand(command: Command, io: Io): void {
  command.argument("<file>").action((file) => keygen(file, io));
}

async function keygen(file: string, io: Io): Promise<void> {
  const privatePem = generateKeyPem();
  await writeFile(resolve(io.cwd, file), privatePem, { flag: "wx", mode: 0o600, flush: true }).catch(
    (cause: unknown) => {
      const why = errnoOf(cause) === "EEXIST" ? "it exists, and a key is never overwritten" : messageOf(cause);
      throw new InputError(`cannot write ${file}: ${why}`, { cause });
    },
  );
  io.stdout.write(createSigner(privatePem).publicPem);
}
