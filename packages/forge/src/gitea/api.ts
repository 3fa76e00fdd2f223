import { z } from "zod";
import { ForgeError, forgeFetch, parseAnswer, successful } from "../http.ts";

/** The default of Gitea's MAX_RESPONSE_ITEMS. A server may give fewer. */
const PAGE_SIZE = 50;

/** Gitea's REST API, under one token. */
export class GiteaApi {
  readonly #root: string;
  readonly #token: string;
  readonly #fetch = forgeFetch();

  constructor(url: string, token: string) {
    this.#root = `${url.replace(/\/+(api\/v1\/*)?$/, "")}/api/v1`;
    this.#token = token;
  }

  async get<Schema extends z.ZodType>(schema: Schema, path: string): Promise<z.output<Schema>> {
    return parseAnswer(schema, await this.send("GET", path));
  }

  async send(method: string, path: string, body?: object): Promise<unknown> {
    return jsonOf(await this.#request(method, path, body));
  }

  /** The items of every page, or of the first `mostPages`. */
  async list<Schema extends z.ZodType>(schema: Schema, path: string, mostPages = Infinity): Promise<z.output<Schema>> {
    const items: unknown[] = [];
    for (let page = 1; ; page += 1) {
      const response = await this.#request(
        "GET",
        `${path}${path.includes("?") ? "&" : "?"}limit=${PAGE_SIZE}&page=${page}`,
      );
      const more = parseAnswer(z.array(z.unknown()), await jsonOf(response));
      items.push(...more);
      const total = Number(response.headers.get("x-total-count") ?? Infinity);
      if (more.length === 0 || items.length >= total || page >= mostPages) return parseAnswer(schema, items);
    }
  }

  #request(method: string, path: string, body?: object): Promise<Response> {
    const headers = { authorization: `token ${this.#token}`, "content-type": "application/json" };
    return this.#fetch(this.#root + path, { method, headers, body: body && JSON.stringify(body) }).then(successful);
  }
}

async function jsonOf(response: Response): Promise<unknown> {
  try {
    return JSON.parse((await response.text()) || "null");
  } catch {
    throw new ForgeError(`${response.url} did not answer with JSON`);
  }
}
