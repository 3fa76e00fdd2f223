import {
  type NewWebhook,
  nameSchema,
  newWebhookSchema,
  validate,
  type WebhookInfo,
  type WebhookRequest,
  webhookInfoSchema,
  webhooksSchema,
} from "@veto/core";
import type { CallOptions, Transport } from "./transport.ts";

const PATH = "/v1/webhooks";

/** `client.webhooks`. It needs the scope `admin`. */
export class Webhooks {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Only this answer holds the signing secret. */
  async add(request: WebhookRequest, options?: CallOptions): Promise<NewWebhook> {
    const body = JSON.stringify(request);
    return this.#transport.json(newWebhookSchema, { method: "POST", path: PATH, body, once: true, ...options });
  }

  async list(options?: CallOptions): Promise<WebhookInfo[]> {
    return (await this.#transport.json(webhooksSchema, { method: "GET", path: PATH, ...options })).webhooks;
  }

  async remove(id: string, options?: CallOptions): Promise<WebhookInfo> {
    const path = `${PATH}/${encodeURIComponent(validate(nameSchema, id, "the webhook's id"))}`;
    return this.#transport.json(webhookInfoSchema, { method: "DELETE", path, ...options });
  }
}
