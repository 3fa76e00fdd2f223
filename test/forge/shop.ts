// A repository whose tests are shell scripts, so that a review takes a moment.
export const POLICY = "merge: true\nsignoff: ask\ntest:\n  run: sh check.sh\n  report: { format: tap }\n";

export const FILES = {
  ".veto.yml": POLICY,
  "check.sh": `n=0; failed=0
for file in test/*.sh; do
  n=$((n + 1)); name=$(basename "$file" .sh)
  if sh "$file"; then echo "ok $n - $name"; else echo "not ok $n - $name"; failed=1; fi
done
echo "1..$n"; exit $failed
`,
  "test/nothing-is-broken.sh": "! ls broken* 2>/dev/null\n",
  "test/one-port.sh": '[ "$(ls | grep -c "^port")" -le 1 ]\n',
  "test/has-a-readme.sh": "test -e README\n",
  README: "A shop.\n",
};

export const good = (name) => ({ [`feature-${name}`]: name });
export const bad = (name) => ({ [`broken-${name}`]: name });
/** Passes alone, and fails together with another of its kind. */
export const clashing = (name) => ({ [`port-${name}`]: name });
export const DROPS_A_TEST = { README: null, "test/has-a-readme.sh": null };
