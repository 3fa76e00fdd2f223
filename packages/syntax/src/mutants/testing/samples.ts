/** Code whose mutants are easy to get wrong, so that they do not build. */
export const SAMPLES = {
  "sample.ts": `import { join } from "./join.js";
type Shape = { kind: "dot" } | { kind: "line"; length: number };
export function size(shape: Shape | undefined, unit?: string): string {
  if (shape === undefined) return "none";
  const label = unit ? unit.toUpperCase() : "m";
  switch (shape.kind) {
    case "dot":
      return label;
    case "line":
      return join(shape.length * 2, label);
  }
}
export function report(n: number) { const text = n.toFixed(1); console.log(text); }
export const twice = (n: number) => n * 2;
export function pick(value: string | number) {
  let length: number;
  if (typeof value === "string") length = value.length;
  else length = Math.round(value);
  return length;
}
export class Box extends Error {
  private readonly items: string[];
  constructor(item: string) {
    super(item);
    this.items = [item];
  }
  get count(): number { return this.items.length; }
  set first(item: string) { this.items[0] = item; }
  async *all(): AsyncGenerator<string> { yield* this.items; }
  async clear(): Promise<void> { if (this.count > 1) this.items.length = 0; }
}
export function check(value: unknown): asserts value { if (!value) throw new Error("falsy"); }
export function fail(why: string): never { throw new Error(why); }
`,
  "sample.js": `"use strict"
class Box extends Array {
  constructor(item) {
    super()
    this.push(item)
  }
  *all() { yield* this }
  label = async (n) => ({ n })
}
function size(n) {
  const unit = n > 9 ? "kg" : "g"
  if (n === 1) return "one"
  else if (n < 0 || !unit) throw new Error("negative")
  else n += 2
  switch (n) {
    case 3:
    case 4: n++; break
    default: n--
  }
  return(n + unit)
}
module.exports = { Box, size, half: (n) => n / 2 }
`,
  "sample.py": `import contextlib
def size(n, unit=None):
    """The size."""
    if(n < 0): raise ValueError(n)
    elif n in (1, 2) and unit is None:
        return "small"
    else:
        n = (n +
             1)
    match n:
        case 3:
            return"three"
        case _:
            n *= 2
    return f"{n}" if unit else(n - 1)
def each(items):
    if not items:
        items = [0]
    else:
        yield from items
async def stream(n):
    yield n * 2
async def fetch(n): return await n
half = lambda n: n / 2
`,
  "sample.go": `package sample

import (
	"errors"
	"strings"
)

type Box struct{ items []string }

func (b *Box) Add(item string) { b.items = append(b.items, strings.ToUpper(item)) }

func Split(text string) (head, tail string, box Box, err error) {
	if at := strings.Index(text, ","); at >= 0 {
		return text[:at], text[at:], Box{}, nil
	} else if text != "a" && text != "b" {
		return "", "", box, errors.New("no comma")
	} else {
		return text + text, "", box, nil
	}
}

func First[T any](items []T) T { return items[0] }

func Size(value any) int {
	double := func(n int) int { return n * 2 }
	switch v := value.(type) {
	case string:
		return len(v)
	case int:
		switch v {
		case 1:
			v++
			fallthrough
		default:
			v += 2
		}
		return double(v)
	default:
		return 7
	}
}
`,
  "sample.rs": `#![deny(warnings)]
use std::fmt;
pub struct Parcel { grams: u32 }
impl Parcel {
    pub fn new(grams: u32) -> Self { Parcel { grams } }
    pub const fn heavy(&self) -> bool { self.grams > 1000 }
    pub fn add(&mut self, grams: u32) { self.grams += grams; }
    pub fn name(&self) -> &str { if self.heavy() { "heavy" } else { "light" } }
}
impl fmt::Display for Parcel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { write!(f, "{}", self.grams) }
}
pub fn parse(text: &str) -> Result<(u32, String), std::num::ParseIntError> {
    let grams = text.parse::<u32>()?;
    if let Some(rest) = text.strip_prefix('+') { return Ok((grams * 2, rest.to_string())); }
    Ok((grams, String::new()))
}
pub fn evens(items: &[u32]) -> impl Iterator<Item = u32> + '_ {
    items.iter().map(|n| match n { 1 => 2, n if *n > 9 => { 10 } _ => *n })
}
pub async fn first(items: Vec<u32>) -> Option<u32> {
    match items.first() { Some(n) => Some(n + 1), None => None }
}
`,
  "Sample.java": `import java.util.List;
public class Sample extends Exception {
  private final int grams;
  Sample(int grams) { super("parcel"); this.grams = grams; }
  char grade() { return grams > 1000 ? 'A' : 'B'; }
  static <T> T first(List<T> items) { return items.get(0); }
  int size(Object value) {
    if (!(value instanceof String text)) return -1;
    int size;
    if (text.isEmpty() || grams == 2) size = 1;
    else size = text.length() * 2;
    switch (size) {
      case 1:
      case 2: size++; break;
      default: size--;
    }
    switch (size) { case 5 -> size++; default -> { size--; } }
    return switch (size) { case 1 -> 4; default -> { yield size + 1; } };
  }
  void each(List<String> items) { items.forEach(item -> { if (item.isEmpty()) first(items); else grade(); }); }
  record Range(int low) { Range { if (low < 0) throw new IllegalArgumentException(); } }
}
`,
};
