// A repository whose tests are shell scripts, so that a review takes a moment.
export const POLICY = `test:
  run: sh check.sh
  report: { format: tap }
  harness: ["billing/**", "shipping/**"]
strength: { mutants: 0, canary: false, compare: false }
paths: { unread: ["**"] }
`;

/** `member` is in the team `acme/core`, and `helper` is a bot. */
export const ROLES = {
  ...{ veto: "admin", maintainer: "admin", helper: "admin" },
  ...{ author: "write", lead: "write", member: "write", writer: "write" },
  ...{ critic: "read", reader: "read" },
};

export const FILES = {
  ".veto.yml": POLICY,
  CODEOWNERS: "billing/ @lead\nshipping/ @acme/core\n",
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
/** Needs a sign-off, which `lead` may give. */
export const billing = (text) => ({ "billing/charge.sh": `${text}\n` });
export const DROPS_A_TEST = { README: null, "test/has-a-readme.sh": null };
