import { beforeStatement, inserted, type Probes } from "../../blocks/probes.ts";

export const probes: Probes = {
  around: ({ first }, { id, fileId }) => beforeStatement(first, `veto${fileId}("${id}\\n");`),
  support({ root }, { id, log }) {
    // A constant in an interface allocates nothing, which some tests count.
    const helper = `
var veto${id}Seen vetosync.Map

func veto${id}(line interface{}) {
	if _, seen := veto${id}Seen.LoadOrStore(line, true); !seen {
		file, _ := vetoos.OpenFile(${JSON.stringify(log)}, vetoos.O_WRONLY|vetoos.O_APPEND|vetoos.O_CREATE, 0666)
		file.WriteString(line.(string))
		file.Close()
	}
}

func init() { veto${id}("${id}\\n") }
`;
    const clause = root.parts.find(({ type }) => type === "package_clause") ?? root;
    return [inserted(clause.end, '; import (vetoos "os"; vetosync "sync")'), inserted(root.end, helper)];
  },
  reportsLoading: true,
};
