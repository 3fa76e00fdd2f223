import type { Dice } from "./dice.ts";
import type { Hints } from "./hints.ts";

/** What often lies at the edge of code that handles text. */
const EDGES = [
  ..."/ // . .. ../ ./ : :// @ ? # & = + - _ , ; % \\ ' \" < > [ ] ( ) * | $ ~".split(" "),
  ...["", " ", "\t", "\n", "\r\n", "\0", "0", "1", "a", "A", "Z", "é", "€", "ß", "😀", "\u00a0"],
  ..."%20 %2F %2e %25 %41 %zz __proto__ constructor".split(" "),
];
const ROUND = [0, 1, 2, 3, 5, 7, 10, 25, 50, 100, 150, 250, 500, 1000];
const MAX = { chars: 400, number: 1e10 };

/** Varies texts and numbers, with the code's own literals and the tests' other inputs. */
export class Scalars {
  constructor(
    private readonly dice: Dice,
    private readonly hints: Hints,
  ) {}

  word(): string {
    const { dice, hints } = this;
    const pools = [hints.hot.strings, hints.hot.strings, hints.warm.strings, EDGES];
    return dice.firstOf(pools.map((pool) => () => dice.pick(pool))) ?? "a";
  }

  /** `seen` are other texts that stood in its place. */
  text(text: string, seen: string[]): string {
    const { dice } = this;
    const pieces = text.match(/[\p{L}\p{N}]+|./gsu) ?? [];
    const at = dice.between(0, pieces.length - 1);
    const [before, piece, after] = [pieces.slice(0, at).join(""), pieces[at] ?? "", pieces.slice(at + 1).join("")];
    const cut = dice.between(0, text.length);
    const other = dice.pick(seen);
    const varied = dice.firstOf([
      () => this.word(),
      () => this.word() + text,
      () => text + this.word(),
      () => text + this.word() + this.word(),
      () => before + this.word() + piece + after,
      () => before + piece + this.word() + after,
      () => before + this.word() + after,
      () => text.slice(0, cut) + this.word() + text.slice(cut),
      () => before + after,
      () => (dice.oneIn(2) ? before + piece : piece + after),
      () => before + piece + piece + after,
      () => (dice.oneIn(3) ? text.toUpperCase() : before + otherCase(piece) + after),
      () => (/^\d+$/.test(piece) ? `${before}${this.number(Number(piece), [])}${after}` : undefined),
      () => (/%/.test(this.word()) && piece ? before + percentEncoded(piece) + after : undefined),
      () => other,
      () => other && before + other.slice(dice.between(0, other.length)),
    ]);
    // Half of a surrogate pair is no text that a program is given.
    return (varied ?? text).slice(0, MAX.chars).replace(/\p{Cs}/gu, "");
  }

  /** `beside` are the other numbers of the call. The result is negative only if such inputs are fair. */
  number(number: number, beside: number[]): number {
    const { dice, hints } = this;
    const literal = (): number | undefined => dice.pick(dice.oneIn(4) ? hints.warm.numbers : hints.hot.numbers);
    const near = (value: number | undefined): number | undefined =>
      value === undefined ? undefined : value + dice.between(-1, 1);
    const solved = (): number | undefined => {
      const [goal, other] = [literal(), dice.pick(beside)];
      if (goal === undefined || !other) return undefined;
      return dice.pick([goal / other, goal - other, goal * other, goal + other]);
    };
    const varied =
      dice.firstOf([
        literal,
        () => near(literal()),
        solved,
        () => near(solved()),
        () => near(number),
        () => near(dice.pick(beside)),
        () => dice.between(0, 1),
        () => dice.pick(ROUND),
        () => dice.pick([number * 2, number / 2, number * 10]),
        () => dice.between(0, Math.min(MAX.number, Math.ceil(Math.abs(number) * 2) + 10)) * (number < 0 ? -1 : 1),
        () => (hints.provides.negative ? -dice.between(1, 3) : undefined),
      ]) ?? number;
    const whole = Number.isInteger(number) ? Math.round(varied) : varied;
    const isFair = whole >= 0 || number < 0 || hints.provides.negative || beside.some((other) => other < 0);
    return isFair && Math.abs(whole) <= Math.max(MAX.number, 2 * Math.abs(number)) ? whole + 0 : number;
  }
}

const otherCase = (text: string): string => (text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase());

function percentEncoded(text: string): string {
  const [first = "", ...rest] = text;
  return Buffer.from(first).toString("hex").replace(/../g, "%$&") + rest.join("");
}
