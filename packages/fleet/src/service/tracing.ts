import { validate } from "@veto/core";
import { z } from "zod";
import type { Tracer } from "./tracer.ts";

const address = z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).optional();
const variablesSchema = z.object({
  OTEL_EXPORTER_OTLP_ENDPOINT: address,
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: address,
  OTEL_TRACES_SAMPLER_ARG: z.coerce.number("expected a share from 0 to 1").min(0).max(1).default(1),
});

/** Undefined unless a collector is named, and then none of OpenTelemetry's code is loaded. Throws InputError. */
export async function startTracer(service: string, env: NodeJS.ProcessEnv): Promise<Tracer | undefined> {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  if (isOff || !(env.OTEL_EXPORTER_OTLP_ENDPOINT?.trim() || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT?.trim()))
    return undefined;
  const given = Object.keys(variablesSchema.shape).map((name) => [name, env[name]?.trim() || undefined]);
  const variables = validate(variablesSchema, Object.fromEntries(given), "settings");
  const url =
    variables.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??
    `${variables.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/+$/, "")}/v1/traces`;
  const { createOtlpTracer } = await import("./otlp-tracer.ts");
  const name = env.OTEL_SERVICE_NAME || `veto-${service}`;
  return createOtlpTracer({ name, url, share: variables.OTEL_TRACES_SAMPLER_ARG });
}
