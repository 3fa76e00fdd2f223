import { Fault, messageOf } from "@veto/core";

export function unavailable(message: string, cause?: unknown): Fault {
  return new Fault("sandbox_unavailable", message, { cause });
}

/** Whatever goes wrong with the host's files or processes is the environment's fault, never the command's. */
export async function asFault<T>(doing: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof Fault ? error : unavailable(`could not ${doing}: ${messageOf(error)}`, error);
  }
}
