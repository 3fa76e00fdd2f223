import { messageOf } from "@veto/core";
import { Webhook } from "standardwebhooks";

const TIMEOUT_MS = 15_000;

/** One attempt, signed as Standard Webhooks says. Returns why it failed, if it did. */
export async function deliver(url: string, secret: string, id: string, body: string): Promise<string | undefined> {
  const now = new Date();
  const headers = {
    "content-type": "application/json",
    "user-agent": "veto",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, now, body),
  };
  try {
    // A redirect could lead out of VETO_ALLOWED_WEBHOOKS.
    const response = await fetch(url, {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `the endpoint answers ${response.status}`;
  } catch (error) {
    return messageOf((error instanceof Error && error.cause) || error);
  }
}
