/** One way in which the change departs from what the base's tests promise. */
export interface Departure {
  /** A test is gone; its old copy fails on the new code; or an assertion is gone or cannot be followed. */
  kind: "removed" | "failed" | "weakened";
  name: string;
  message: string;
  /** What a sign-off covers of the message: nothing that differs from run to run. */
  gist?: string;
  /** The changed file that holds it, and its lines there, on the base. */
  path?: string | undefined;
  line?: number | undefined;
  endLine?: number | undefined;
  excerpt?: string | undefined;
}
