export * from "../reviews/testing/samples.ts";
export { fixture } from "../reviews/testing/samples.ts";
export * from "./run.ts";
