export interface Place {
  file: string;
  line?: number | undefined;
}

const LINE_CHARS = 1000;
/** Each way to write a place, and whether the innermost call comes first or last. */
const FRAMES: [pattern: RegExp, innermost: "first" | "last"][] = [
  [/^\s*at (?:\S*\/)?(?<folder>(?:[\w$]+\.)*)[\w$]+\.[^.(\s]+\((?<file>[\w$]+\.\w+):(?<line>\d+)\)$/, "first"],
  [/^[^(]* \((?<file>.+):(?<line>\d+):\d+\)(?: \{)?,?$/, "first"],
  [/^\s*❯ (?:\S+ )*(?<file>\S+):(?<line>\d+):\d+$/, "first"],
  [/(?:^\s*at (?:async )?|(?:panicked|as expected) at (?:'.*', )?)(?<file>.+):(?<line>\d+):\d+(?::| \{)?$/, "first"],
  // Compilers: rustc, vite, Babel and tsc.
  [/^\s*(?:--> |At file: \/?)(?<file>\S+):(?<line>\d+):\d+$/, "first"],
  [/^\s*SyntaxError: (?<file>[^\s:]+): .* \((?<line>\d+):\d+\)$/, "first"],
  [/^\s*(?<file>[^\s:(]+)[:(](?<line>\d+)[:,]\d+(?:\):| -) error TS/, "first"],
  [/^(?:E)?\s*File "(?<file>[^"]+)", line (?<line>\d+)/, "last"],
  [/^(?<file>\S[^:]*\.py):(?<line>\d+):/, "last"],
  // Go does not mark which lines of a test are errors, and a fatal one is its last.
  [/^ +(?<file>[^\s:]+\.go):(?<line>\d+):/, "last"],
  [/^\s*(?:async )?(?<file>[^\s:]+\.[a-z]\w*):(?<line>\d+)(?::\d+(?::|$)|$| \+0x)/, "first"],
];
const FOREIGN = /^(?:\/|\.\.\/|<|\w+:)|(?:^|\/)(?:node_modules|(?:site|dist)-packages|\.cargo)\//;
const TEST_FILE = /[._-](?:test|spec)s?\.\w+$|(?:^|\/)test[_.-][^/]*$|(?:Tests?|IT)\.\w+$/;

/** The places in the tree that a failure's text names, innermost first. Paths in the tree must be relative already. */
export function framesIn(text: string): Place[] {
  const frames = { first: [] as Place[], last: [] as Place[] };
  for (const written of text.split("\n")) {
    if (written.length > LINE_CHARS || !/:\d|, line \d/.test(written)) continue;
    for (const [pattern, innermost] of FRAMES) {
      const { folder = "", file, line } = pattern.exec(written.trimEnd())?.groups ?? {};
      if (file === undefined) continue;
      const path = folder.replaceAll(".", "/") + file.replace(/^\.\/|\?.*$/g, "");
      if (!FOREIGN.test(path)) frames[innermost].push({ file: path, line: Number(line) });
      break;
    }
  }
  return [...frames.first, ...frames.last.reverse()];
}

/** Where a test failed in its own file. If the report does not name that file, the outermost call is the test. */
export function placeOf(frames: Place[], declared: Place | undefined): Place | undefined {
  const outermost = frames.findLast(({ file }) => TEST_FILE.test(file)) ?? frames.at(-1);
  const file = declared?.file ?? outermost?.file;
  if (file === undefined) return undefined;
  const frame =
    frames.find((frame) => frame.file === file) ??
    frames.find((frame) => frame.file.endsWith(`/${file}`) || file.endsWith(`/${frame.file}`));
  return frame ? { file: frame.file.length > file.length ? frame.file : file, line: frame.line } : declared;
}
