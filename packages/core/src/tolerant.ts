import { z } from "zod";
import { OUTCOMES } from "./outcome.ts";
import { OWNERS } from "./reasons.ts";

/** Exit codes and blame follow from these, and no release adds to them. */
const CLOSED = [OUTCOMES, OWNERS].map(String);

/**
 * `schema` for data that a program wrote, perhaps a newer release: unknown fields and enum values are kept. What a
 * person once wrote (a strict object) was checked then, so its limits and defaults are not applied again.
 */
export function tolerant<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.lazy(() => loosen(schema, false)) as z.ZodType<Value>;
}

const loosened = new WeakMap<z.core.$ZodType, z.core.$ZodType>();

function loosen(schema: z.core.$ZodType, written: boolean): z.core.$ZodType {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const within = (inner: z.core.$ZodType): z.core.$ZodType => loosen(inner, written);
  switch (def.type) {
    case "object": {
      const isStrict = def.catchall instanceof z.ZodNever;
      const field = ([name, inner]: [string, z.core.$ZodType]) => [name, loosen(inner, isStrict)];
      const loose = loosened.get(schema) ?? z.looseObject(Object.fromEntries(Object.entries(def.shape).map(field)));
      loosened.set(schema, loose);
      return loose;
    }
    case "union": {
      if (!(schema instanceof z.ZodDiscriminatedUnion)) return z.union(def.options.map(within));
      const { discriminator } = schema.def;
      const unknown = z.string().refine((value) => !schema._zod.propValues[discriminator]?.has(value));
      return z.union([...def.options.map(within), z.looseObject({ [discriminator]: unknown })]);
    }
    case "array":
      return z.array(within(def.element));
    case "record":
      return z.record(z.string(), within(def.valueType));
    case "optional":
    case "default":
    case "prefault":
      return z.optional(within(def.innerType));
    case "nullable":
      return z.nullable(within(def.innerType));
    case "pipe":
      return within(def.out);
    case "enum":
      return CLOSED.includes(String(Object.keys(def.entries))) ? schema : z.string();
    case "literal":
      return def.values.length > 1 ? z.union([z.string(), z.number()]) : schema;
    case "string":
      return written ? z.string() : schema;
    case "number":
      return written ? z.number() : schema;
    case "never":
      return z.unknown();
    default:
      return schema;
  }
}
