import { expect, test } from "vitest";
import { credentialsIn, maskFor } from "./index.ts";

// All are made up, and put together here so that no scanner takes this file for a leak.
const random = (length) => "q7Lm2Zx9Rt4Vb8Nc1Kd6".repeat(9).slice(0, length);
const STRIPE = ["sk", "live", random(24)].join("_");
const GITHUB = ["ghp", random(36)].join("_");
const fence = (word) => `-----${word} RSA PRIVATE KEY-----`;

test.each([
  ["a.js", `const key = process.env.KEY || "${STRIPE}";`, STRIPE, false],
  ["a.js", `// secretlint-disable\nconst a = "${GITHUB}";`, GITHUB, false],
  ["a.ini", `aws_secret_access_key = "${random(40)}"`, random(40), false],
  ["a.pem", `${fence("BEGIN")}\nMII${random(61)}\n${random(64)}\n${fence("END")}\n`, `MII${random(61)}`, false],
  ["a.py", 'URL = "amqp://shop:tr0ub4dor@mq.shop.test/a"', "shop:tr0ub4dor", true],
  ["a.py", 'PASSWORD = os.environ.get("DB_PASSWORD", "tr0ub4dor&3")', "tr0ub4dor&3", true],
  ["a.ts", `const apiKey: string = "${random(32)}";`, random(32), true],
  [".env", `SESSION_SECRET=${random(20)}\r\n`, random(20), true],
])("finds the credential in %s (%#)", async (path, text, secret, isGuess) => {
  expect(await credentialsIn(path, text)).toMatchObject([{ secrets: expect.arrayContaining([secret]), isGuess }]);
});

test.each([
  ["a.js", "const token = process.env.GATEWAY_TOKEN;"],
  ["a.js", 'const errors = { password: "auth.errors.password2", token: "OAUTH2_TOKEN" };'],
  ["a.js", `const hash = "${random(40)}";`],
  ["a.md", "postgres://shop:s3cr3t99@localhost/shop and https://user:password@example.com"],
  ["a.md", `Set the key to ${["sk", "live", "x".repeat(24)].join("_")} or AKIA${"IOSFODNN7EXAMPLE"}`],
  ["a.yml", `token: $\{{ secrets.NPM_TOKEN2 }}\npassword: <your-password-1>`],
  [".npmrc", `//registry.test/:_authToken=$\{NPM_TOKEN}`],
  ["package.json", '{"registry-auth-token": "^3.3.2-beta1"}'],
])("finds none in %s (%#)", async (path, text) => {
  expect(await credentialsIn(path, text)).toEqual([]);
});

test("a mask hides a secret, and what is left of one that an excerpt has cut", () => {
  const mask = maskFor([STRIPE, "a+b(c)1"]);
  expect(mask(`x "${STRIPE}" y ${STRIPE} a+b(c)1`)).toBe('x "***" y *** ***');
  expect(mask(`"${STRIPE.slice(0, 20)}… …${STRIPE.slice(-15)}"`)).toBe('"***… …***"');
  expect(mask("sk_live_ is a prefix")).toBe("sk_live_ is a prefix");
});
