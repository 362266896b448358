import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findEndpoint } from "./endpoint.js";
import { scratchFolder } from "./testing/scratch.js";

function dockerConfig(config: string) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "config.json"), config);
  for (const name of ["colima", "desktop"]) {
    const meta = join(folder, "contexts/meta", createHash("sha256").update(name).digest("hex"));
    mkdirSync(meta, { recursive: true });
    writeFileSync(join(meta, "meta.json"), JSON.stringify({ Endpoints: { docker: { Host: `unix:///${name}.sock` } } }));
  }
  return folder;
}

test.each([
  [{ DOCKER_HOST: "unix:///named.sock", DOCKER_CONTEXT: "desktop" }, "unix:///named.sock"],
  [{ DOCKER_HOST: "localhost:2375" }, "tcp://localhost:2375"],
  [{ DOCKER_HOST: "", DOCKER_CONTEXT: "desktop" }, "unix:///desktop.sock"],
  [{}, "unix:///colima.sock"],
  [{ DOCKER_CONTEXT: "default" }, "unix:///var/run/docker.sock"],
])("with the current context colima, %j chooses %s", (env, address) => {
  expect(findEndpoint({ ...env, DOCKER_CONFIG: dockerConfig('{"currentContext":"colima"}') }).address).toBe(address);
});

test.each(["", "{}", "\uFEFF{}\r\n"])("config.json of %j names no engine", (config) => {
  expect(findEndpoint({ DOCKER_CONFIG: dockerConfig(config) }).namedBy).toBeUndefined();
});

test("certificates come from DOCKER_CERT_PATH, or else from Docker's own folder", () => {
  const env = { DOCKER_HOST: "tcp://localhost:2376", DOCKER_TLS_VERIFY: "1", HOME: "/home/me" };
  expect(findEndpoint(env).tls).toEqual({ folder: "/home/me/.docker", verify: true });
  expect(findEndpoint({ ...env, DOCKER_CERT_PATH: "/certs" }).tls?.folder).toBe("/certs");
});

test("an unknown context is an error, not a fall-back", () => {
  expect(() => findEndpoint({ DOCKER_CONFIG: dockerConfig("{}"), DOCKER_CONTEXT: "gone" })).toThrow(
    /no Docker context "gone".*unset DOCKER_CONTEXT/,
  );
});

test("a broken config.json is named but not quoted", () => {
  const find = () => findEndpoint({ DOCKER_CONFIG: dockerConfig('{"auths": hunter2}') });
  expect(find).toThrow(/Cannot read .*config\.json/);
  expect(find).not.toThrow(/hunter2/);
});
