const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const WORKS = "#[test]\nfn works() {}\n";

export const RUST_SAMPLES = {
  cargo: {
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["calc", "the-till"]\nresolver = "2"\n',
      "calc/Cargo.toml": crate("calc"),
      "calc/src/lib.rs": `mod rows;

/// \`\`\`
/// assert_eq!(calc::add(2, 3), 5);
/// \`\`\`
pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        println!("test printed ... ok\\nfailures:\\n\\n---- printed stdout ----");
        println!("test result: ok. 6 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out");
        assert_eq!(super::add(2, 3), 5);
    }

    #[test]
    #[ignore = "later"]
    fn divides() {}

    #[test]
    #[should_panic]
    fn refuses() {}

    #[test]
    fn returns() -> Result<(), String> {
        Err("no till".into())
    }
}

${WORKS}`,
      "calc/src/rows.rs": WORKS,
      "calc/tests/crash.rs":
        "#[test]\nfn a() {}\n#[test]\nfn b() {\n    std::process::abort()\n}\n#[test]\nfn c() {}\n",
      "the-till/Cargo.toml": `${crate("the-till")}[lib]\ndoctest = false\n`,
      "the-till/src/lib.rs": '#[test]\nfn works() {\n    panic!("no key")\n}\n',
    },
    runs: {
      "libtest/cargo": "cargo test --offline --no-fail-fast -- --test-threads 1 2>&1",
      "libtest/cargo-broken": "echo 'fn fn two() {}' >> the-till/src/lib.rs; cargo test --offline -p the-till 2>&1",
    },
  },
};
