import { generateKeyPairSync } from "node:crypto";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../harness/paths.js";
import { project, pullrig } from "./testing/cli.js";

const secrets = packagePath("test/cases/secrets");
const pem = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" });
const keyLines = pem.split("\n").filter((line) => line.length === 64);

test.for([
  ["ten planted values", "PLANTED6"],
  ["a private key on one line", pem.replaceAll("\n", "\\n")],
])("repro finds the fault, and hands over nothing of %s", async ([, key], context) => {
  const cwd = project(context);
  cpSync(secrets, cwd, { recursive: true });
  const config = join(cwd, "node/etc/containerd/config.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace("PLANTED6", key));
  const options = ["--log", "log.txt", "--egress", "reject", "--containerd", "1.7", "--out", "out"];

  const { output } = await pullrig(["repro", "node", ...options], { cwd });

  expect(output).toContain("| export HTTPS_PROXY=http://proxy.example.test:8080");
  expect(output).toContain("Fix, proved");
  const files = readdirSync(join(cwd, "out")).map((name) => readFileSync(join(cwd, "out", name), "utf8"));
  expect(files).toHaveLength(4);
  for (const text of [output, ...files]) {
    expect(text.match(/.{0,80}PLANTED\d+/g)).toBeNull();
    expect(keyLines.filter((line) => text.includes(line.slice(0, 16)))).toEqual([]);
  }
});

test("explain shows systemd's complaint and the failure, without their values", async (context) => {
  // Only a complaint that may bear on a proxy is shown, so the log gets one.
  const log = readFileSync(join(secrets, "log.txt"), "utf8");
  const cwd = project(context, { "log.txt": log + log.replace("/etc/default/containerd", "/etc/default/proxy") });
  const { output } = await pullrig(["explain", "log.txt"], { cwd });
  expect(output).toContain("'export REGISTRY_PW=***'");
  expect(output).toContain("?X-Amz-Signature=***");
  expect(output).not.toContain("PLANTED");
});
