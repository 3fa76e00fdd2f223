import type { Runner } from "./runner.ts";

export const tape: Runner = { name: "tape", program: /^tape$/, format: "tap", flags: () => "", selecting: "" };
