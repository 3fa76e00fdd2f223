import type { Scope } from "@veto/core";
import type { z } from "zod";
import type { Identity } from "../access/tokens.ts";
import type { Producer } from "../context.ts";

export interface Call {
  producer: Producer;
  caller: Identity;
  /** The path's one parameter, if it has one. */
  parameter: string;
  query: unknown;
  /** Parsed JSON, or the bytes of a blob. */
  body: unknown;
  /** Aborts when the client has gone, or after that long. */
  deadline(timeoutMs: number): AbortSignal;
}

export const BYTES = "application/octet-stream";
export const PEM = "application/x-pem-file";

/** The server, its access rules and the OpenAPI document are all made from a table of these. */
export interface Route {
  name: string;
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  /** `token` is any valid one. */
  access: Scope | "token" | "operator";
  /** A hanging request is cut off with 503 once one of these is found to be down. */
  needs: ("redis" | "store")[];
  query?: z.ZodObject;
  body?: z.ZodType | typeof BYTES;
  /** Default: what a request about settings needs. */
  maxBodyBytes?: number;
  /** Default: 200. */
  status?: number;
  answer: z.ZodType | typeof BYTES | typeof PEM;
  /** Beyond those that any route may give. */
  refusals?: number[];
  handle(call: Call): Promise<unknown>;
}
