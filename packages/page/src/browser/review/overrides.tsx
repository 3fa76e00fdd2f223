import type { Manifest } from "@veto/core";
import type { VNode } from "preact";

/** A result means less if the task chose its own rules, so that stands beside the outcome. */
export function Overrides({ manifest: { task, policy, subject } }: { manifest: Manifest }): VNode | null {
  const [sections, commands] = [Object.keys(task.policy ?? {}), Object.entries(task.commands ?? {})];
  if (!policy || subject.repo === undefined || sections.length + commands.length === 0) return null;
  return (
    <section class="notice overrides" aria-label="Overrides">
      <strong>This review did not use the repository's policy as it is.</strong>
      {sections.length > 0 && (
        <p>
          <code>--policy</code> overrides {sections.join(", ")}.
        </p>
      )}
      {commands.map(([name, command]) => (
        <div key={name}>
          <code>--{name}</code> overrides <code>{name}.run</code> with:
          <pre>{command}</pre>
        </div>
      ))}
    </section>
  );
}
