// One file, so that all the page's tests share a fleet and a browser.
import { afterAll, beforeAll } from "vitest";
import { startWorld, stopWorld } from "./world.ts";
import "./sign-in.ts";
import "./list.ts";
import "./review.ts";
import "./log.ts";
import "./change.ts";
import "./account.ts";
import "./inbox.ts";
import "./in-flight.ts";
import "./overview.ts";
import "./fleet-views.ts";
import "./accessibility.ts";

beforeAll(startWorld);
afterAll(stopWorld);
