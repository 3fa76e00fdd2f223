import { clientFromEnv, type VetoClient } from "@veto/client";
import type { Manifest, ReviewProgress } from "@veto/core";
import type { Io } from "../io.ts";
import { note } from "./output/lines.ts";
import { withProgress } from "./output/progress.ts";
import { faultLine, statusLine, unconfirmedLine } from "./output/status.ts";

/** Short, so that the progress line learns soon that a review has moved on. */
const POLL_S = 1;

export interface RetryFlags {
  retryFor?: number;
}

export function connect(io: Io, { retryFor }: RetryFlags = {}): Promise<VetoClient> {
  const retryForMs = retryFor === undefined ? undefined : retryFor * 1000;
  let told: string | undefined;
  return clientFromEnv(io.env, {
    retryForMs,
    connectForMs: retryForMs,
    onRetry({ message }) {
      if (message !== told) note(io, `${message}; trying again`);
      told = message;
    },
  });
}

interface Waiting {
  signal?: AbortSignal | undefined;
  progressPrefix?: string;
  onProgress?: ((progress: ReviewProgress) => void) | undefined;
}

export function waitFor(client: VetoClient, id: string, io: Io, waiting: Waiting = {}): Promise<Manifest> {
  const { signal, progressPrefix = "", onProgress } = waiting;
  let told: (string | undefined)[] = [];
  return withProgress(io, (say, tell) => {
    say(`${progressPrefix}waiting for ${id}`);
    return client.wait(id, {
      signal,
      pollSeconds: POLL_S,
      onState(_, status) {
        say(progressPrefix + statusLine(status));
        const news = [faultLine(status), unconfirmedLine(status)];
        for (const line of news) if (line && !told.includes(line)) tell(line);
        told = news;
        onProgress?.(status);
      },
    });
  });
}
