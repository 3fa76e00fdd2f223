import { beforeStatement, type Probes } from "../../blocks/probes.ts";
import type { Node } from "../../tree.ts";

/** The compiler itself runs this code. */
function isConstant({ scope }: Node): boolean {
  return !scope || /^(pub(\(.*?\))? )?const /.test(scope.brief);
}

export const probes: Probes = {
  around({ first }, { id, log }) {
    if (isConstant(first)) return undefined;
    // The crate may be `no_std`, or deny warnings.
    const file = `veto::fs::OpenOptions::new().append(true).create(true).open(${JSON.stringify(log)})`;
    const write = `let _ = ${file}.map(|mut veto_file| veto::io::Write::write_all(&mut veto_file, b"${id}\\n"));`;
    const once = `static VETO: veto::sync::Once = veto::sync::Once::new(); VETO.call_once(|| { ${write} });`;
    return beforeStatement(
      first,
      `#[allow(warnings, unused, clippy::all)] let () = { extern crate std as veto; ${once} };`,
    );
  },
  support: () => [],
  reportsLoading: false,
};
