import { steeredBy } from "../../harness/harness.ts";
import { matching, settings, tool } from "../../harness/tools.ts";

export const harness = steeredBy(
  [
    tool(/\bgo\b/, ["**/go.env"], [settings(/^go\.(mod|work)$/, matching(/^.*=>[ \t]*[./].*/gm))]),
    tool(/\b(golangci-lint|staticcheck)\b/, ["**/{.golangci.*,staticcheck.conf}"]),
  ],
  /^(go (test|vet|build)|gotestsum|gofmt|golangci-lint|staticcheck)\b/,
);
