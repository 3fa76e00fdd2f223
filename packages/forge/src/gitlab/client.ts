import { Gitlab } from "@gitbeaker/core";
import { createRequesterFn } from "@gitbeaker/requester-utils";
import { asForgeError, forgeFetch } from "../http.ts";

export type GitLabClient = Gitlab<false>;

/** Gitbeaker's own requester would send a merge again after a 429 or a 502, so its requests go through `forgeFetch`. */
export function gitlabClient(url: string, token: string): GitLabClient {
  const fetch = forgeFetch();
  const requesterFn = createRequesterFn(
    async (_resource, request) => request,
    async (endpoint, options) => {
      const { prefixUrl, searchParams, method, headers, body } = Object(options);
      const query = searchParams ? `?${searchParams}` : "";
      const response = await fetch(`${prefixUrl.replace(/\/*$/, "/")}${endpoint}${query}`, { method, headers, body });
      const answer = response.status === 204 ? null : await response.json().catch(asForgeError);
      return { body: answer, status: response.status, headers: Object.fromEntries(response.headers) };
    },
  );
  return new Gitlab({ host: url.replace(/\/+(api\/v4\/*)?$/, ""), token, requesterFn });
}
