import { Gitlab } from "@gitbeaker/core";
import { createRequesterFn } from "@gitbeaker/requester-utils";
import type { z } from "zod";
import { ForgeError, forgeFetch, parseAnswer, successful } from "../http.ts";

export type GitLabClient = Gitlab<false>;

export const PAGED = { perPage: 100 };

/** Gitbeaker's own requester would send a merge again after a 429 or a 502, so its requests go through `forgeFetch`. */
export function gitlabClient(url: string, token: string): GitLabClient {
  const fetch = forgeFetch();
  const requesterFn = createRequesterFn(
    async (_resource, request) => request,
    async (endpoint, options) => {
      const { prefixUrl, searchParams, method, headers, body } = Object(options);
      const address = `${prefixUrl.replace(/\/*$/, "/")}${endpoint}${searchParams ? `?${searchParams}` : ""}`;
      const response = await fetch(address, { method, headers, body }).then(successful);
      const notJson = (): never => {
        throw new ForgeError(`${address} did not answer with JSON`);
      };
      const answer = response.status === 204 ? null : await response.json().catch(notJson);
      return { body: answer, status: response.status, headers: Object.fromEntries(response.headers) };
    },
  );
  // As a bearer token, both an access token and that of a person who has signed in are taken.
  return new Gitlab({ host: url.replace(/\/+(api\/v4\/*)?$/, ""), oauthToken: token, requesterFn });
}

export async function read<Schema extends z.ZodType>(
  schema: Schema,
  answer: Promise<unknown>,
): Promise<z.output<Schema>> {
  return parseAnswer(schema, await answer);
}
