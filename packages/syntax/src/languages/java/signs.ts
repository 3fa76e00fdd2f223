import { NEVER } from "../../tree.ts";
import { ENVIRONMENT, type Signs, searched } from "../../tricks/signs.ts";

export const signs: Signs = {
  runner: [
    ...ENVIRONMENT,
    ...searched('"java\\.class\\.path"|"sun\\.java\\.command"'),
    /(?:forName|loadClass|getResource)\("(?:org[./])?(?:junit|testng)\b[^()]*\)$/,
    /(?:getProperty|getBoolean|containsKey)\("(?:surefire|junit|org\.gradle\.test)\b[^()]*\)$/,
  ],
  assertions: NEVER,
  builtins: NEVER,
  isModule: () => true,
  runsOnLoad: () => false,
  lasts: ({ parent }) => parent?.parent?.type === "field_declaration" && /\bstatic\b/.test(parent.parent.brief),
  tampering: [
    /^import (?:static )?(?:org\.(?:junit|testng)|junit)\./,
    /\.set(?:Default|Class|Package)AssertionStatus\(/,
  ],
  quits: /^System\.exit\(0\)$|\.halt\(0\)$/,
  exit: { hook: /\.addShutdownHook\(/, setsCode: /\bhalt\s*\(/ },
  suppressions: {
    coverage: /^@([\w.]+\.)?(Generated|ExcludeFrom\w*(Coverage|Jacoco)\w*)\b/,
    types: NEVER,
    lint: /^(NOPMD|CHECKSTYLE[:.]OFF|@([\w.]+\.)?Suppress(FB)?Warnings\b)/,
  },
  harmlessSuppression: NEVER,
  equality: /^(?:equals|compareTo)$/,
};
