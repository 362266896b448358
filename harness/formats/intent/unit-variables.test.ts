import { expect, test } from "vitest";
import { dropIn, file, P } from "../testing/files.js";
import { intendedEnvironmentFiles, intendedVariables } from "./unit-variables.js";

const unit = "containerd.service";
const read = (...texts) =>
  intendedVariables(
    unit,
    texts.map((text, index) => dropIn(text, `${index}.conf`)),
    [],
  ).map(({ name, value, file, line }) => `${file.at(-6)}:${line} ${name}=${value}`);

test("follows quotes, continuations, comments and CRLF", () => {
  const text =
    "\uFEFF[Service]\r\n# Environment=X=1\r\nEnvironment=\"A=1 2\" B='3' \\\r\n  C=5%%\r\nEnvironment = “D=4”";
  expect(read(text)).toEqual(["0:3 A=1 2", "0:3 B=3", "0:3 C=5%", "0:5 D=4"]);
});

test("an empty assignment in a later file resets the list", () => {
  expect(read("Environment=A=1", "Environment=\nEnvironment=B=2")).toEqual(["1:2 B=2"]);
});

test.each([
  [String.raw`HTTPS_PROXY=http://CORP\\svc:a@p:1`, String.raw`HTTPS_PROXY=http://CORP\svc:a@p:1`],
  [String.raw`"HTTPS_PROXY=http://u:a\x22b@p:1"`, 'HTTPS_PROXY=http://u:a"b@p:1'],
  [String.raw`"PATTERN=a\\b\tc"`, "PATTERN=a\\b\tc"],
  ['"ARGS=--label a=b #1;"', "ARGS=--label a=b #1;"],
  ["DATA=%S/%N", "DATA=/var/lib/containerd"],
  ["NO_PROXY=a,b,", "NO_PROXY=a,b,"],
])("a correct %s means what systemd makes of it", (written, value) => {
  expect(read(`[Service]\nEnvironment=${written}\n`)).toEqual([`0:2 ${value}`]);
});

test("a long list is not folded", () => {
  const list = Array.from({ length: 8000 }, (_, n) => `10.0.${n >> 8}.${n & 255}`).join(", ");
  expect(read(`[Service]\nEnvironment="NO_PROXY=${list}"\n`)).toEqual([`0:2 NO_PROXY=${list}`]);
});

test("environment files are found through specifiers, and their export lines count", () => {
  const files = [dropIn("[Service]\nEnvironmentFile=-%E/default/%N\n")];
  expect(intendedEnvironmentFiles(unit, files)).toEqual(["/etc/default/containerd"]);
  const named = file("/etc/default/containerd", "environment-file", `export A="x y"\nHTTPS_PROXY=${P}\n`);
  expect(intendedVariables(unit, files, [named])).toMatchObject([
    { name: "A", value: "x y" },
    { value: P, line: 2 },
  ]);
});
