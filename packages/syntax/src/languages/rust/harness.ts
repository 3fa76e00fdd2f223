import { steeredBy } from "../../harness/harness.ts";
import { settings, tables, tool } from "../../harness/tools.ts";

const STEERING =
  "patch lints workspace.lints test lib.test lib.doctest lib.harness package.autotests profile.test profile.dev";

export const harness = steeredBy(
  [
    tool(/\bcargo\b/, ["**/.cargo/config{,.toml}"], [settings(/^Cargo\.toml$/, tables(...STEERING.split(" ")))]),
    tool(/\bclippy\b/, ["**/{,.}clippy.toml"]),
    tool(/\b(rust)?fmt\b/, ["**/{,.}rustfmt.toml"]),
    tool(/\bnextest\b/, ["**/.config/nextest.toml"]),
  ],
  /^cargo (\+\S+ )?(test|nextest|build|check|clippy|fmt)\b/,
);
