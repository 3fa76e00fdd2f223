// Holds requests and answers to GitHub's published description of its API.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { Ajv } from "ajv";

const description = createRequire(import.meta.url)("@octokit/openapi/generated/api.github.com.json");
const [forBodies, forText] = [false, true].map(
  (coerceTypes) => new Ajv({ strict: false, validateFormats: false, coerceTypes }),
);

/** Follows a reference, if the node is one. */
const resolved = (node) =>
  node?.$ref
    ? resolved(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      )
    : node;

const inlined = (node) =>
  JSON.parse(JSON.stringify(node, (key, value) => (key === "nullable" ? undefined : resolved(value))));

const compiled = new WeakMap();

function check(ajv, schema, value, what) {
  if (!compiled.has(schema)) compiled.set(schema, ajv.compile(inlined(schema)));
  const validate = compiled.get(schema);
  assert(validate(value), `${what}: ${ajv.errorsText(validate.errors)}`);
}

/** The description allows any further field, but one that it does not name would have no effect, or never come. */
function assertNamed(given, value, what) {
  const formsOf = (schema) => [
    schema,
    ...(schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []).map(resolved).flatMap(formsOf),
  ];
  const forms = [given].flat().map(resolved).flatMap(formsOf);
  if (Array.isArray(value)) {
    for (const item of value)
      assertNamed(
        forms.flatMap(({ items }) => items ?? []),
        item,
        `${what}[]`,
      );
  } else if (typeof value === "object" && value !== null) {
    for (const [name, field] of Object.entries(value)) {
      const property = forms.flatMap((form) => form.properties?.[name] ?? []);
      assert(property.length > 0, `${what} has no field ${name}`);
      assertNamed(property, field, `${what}.${name}`);
    }
  }
}

/** Checks a request against one operation. Returns its success status, and a check for the answer. */
export function checkRequest(method, template, { inPath, query, body }) {
  const operation = description.paths[template]?.[method.toLowerCase()];
  assert(operation, `GitHub has no ${method} ${template}`);
  const parameters = (operation.parameters ?? []).map(resolved);
  for (const [name, value] of [...Object.entries(inPath), ...query]) {
    const parameter = parameters.find((one) => one.name === name);
    assert(parameter, `there is no parameter ${name}`);
    check(forText, parameter.schema, value, name);
  }
  const schema = operation.requestBody?.content["application/json"].schema;
  assert(schema || body === undefined, "this operation takes no body");
  if (schema) {
    check(forBodies, schema, body, "the body");
    assertNamed(schema, body, "the body");
  }
  const [status, response] = Object.entries(operation.responses).find(([code]) => code.startsWith("2"));
  const answerSchema = resolved(response).content?.["application/json"].schema;
  return { status: Number(status), checkAnswer: (answer) => answer && assertNamed(answerSchema, answer, "the answer") };
}
