import { InputError, messageOf, parseJson, parseYamlDocuments } from "@veto/core";
import { type Document, isPair, isScalar, visit } from "yaml";

/** The YAML parser needs many times a text's size in memory. */
const YAML_MB = 4;
/** Fields that hold only text, however much it looks like a number: `head: 1234e56`, `labels: {version: 1.10}`. */
const TEXT_FIELDS = ["id", "base", "head", "integrates", "series", "labels", "finding", "commands"];

/** One task as it was written, and where, for messages. */
export interface Written {
  value: unknown;
  where: string;
}

/** The tasks in a text of JSON, JSON Lines or YAML. */
export function writtenTasks(text: string, file: string): Written[] {
  const documents = documentsOf(text, file);
  const tasks = documents.flatMap(({ value, where }) => [value].flat().map((task) => ({ value: task, where })));
  if (tasks.length === 0) throw new InputError(`${file}: holds no task`);
  return tasks.map(({ value, where }, index) => ({
    value,
    where: tasks.length > 1 ? `${where}, task ${index + 1}` : where,
  }));
}

function documentsOf(text: string, file: string): Written[] {
  if (/\.(jsonl|ndjson)$/i.test(file)) return jsonLines(text, file);
  const isNamedJson = /\.json$/i.test(file) && text.trim() !== "";
  if (isNamedJson || (/^\s*[{[]/.test(text) && !/\.ya?ml$/i.test(file))) {
    const problem = syntaxErrorIn(text);
    if (!problem) return [{ value: parseJson(text, file), where: file }];
    if (!syntaxErrorIn(/\S[^\r\n]*/.exec(text)?.[0] ?? "")) return jsonLines(text, file);
    if (isNamedJson) throw new InputError(`${file}: not valid JSON: ${problem}`);
  }
  if (text.length > YAML_MB << 20) {
    throw new InputError(`${file}: larger than the ${YAML_MB} MB allowed for YAML; use patch_file, or JSON Lines`);
  }
  return parseYamlDocuments(text, file, keepSpelling).map((value) => ({ value, where: file }));
}

function jsonLines(text: string, file: string): Written[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const where = `${file}:${index + 1}`;
    return line.trim() === "" ? [] : [{ value: parseJson(line, where), where }];
  });
}

function syntaxErrorIn(json: string): string | undefined {
  try {
    JSON.parse(json);
    return undefined;
  } catch (error) {
    return messageOf(error).replace(/\s+/g, " ");
  }
}

function keepSpelling(document: Document): void {
  visit(document, {
    Scalar(_key, scalar, ancestors) {
      if (typeof scalar.value !== "number" && typeof scalar.value !== "boolean") return;
      const field = ancestors.filter(isPair).find(({ key }) => !isScalar(key) || key.source !== "<<")?.key;
      if (isScalar(field) && TEXT_FIELDS.includes(String(field.value))) scalar.value = scalar.source;
    },
  });
}
