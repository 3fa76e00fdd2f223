import { z } from "zod";
import { EVIDENCE_ROUTES } from "./evidence.ts";
import { openApiDocument } from "./openapi.ts";
import { REVIEW_ROUTES } from "./reviews.ts";
import type { Route } from "./route.ts";
import { TEAM_ROUTES } from "./teams.ts";

let document: object | undefined;

export const ROUTES: Route[] = [
  ...REVIEW_ROUTES,
  ...EVIDENCE_ROUTES,
  ...TEAM_ROUTES,
  {
    name: "getOpenApi",
    method: "GET",
    path: "/v1/openapi.json",
    summary: "This document",
    access: "token",
    needs: [],
    answer: z.looseObject({ openapi: z.string() }),
    async handle() {
      document ??= openApiDocument(ROUTES);
      return document;
    },
  },
];
