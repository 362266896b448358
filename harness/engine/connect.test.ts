import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { delimiter, join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { needs, skipWithout } from "../../test/testing/host-needs.js";
import { findUserEngine } from "./connect.js";
import { findEndpoint } from "./endpoint.js";
import { scratchFolder } from "./testing/scratch.js";

afterEach(() => vi.unstubAllEnvs());

const answer = (_, response) => response.end(JSON.stringify({ Version: "1.2.3", Os: "linux", Arch: "arm64", NCPU: 7 }));
const engineAt = (DOCKER_HOST, env = {}) => findUserEngine(findEndpoint({ DOCKER_HOST, ...env }));

async function listen(server, ...where) {
  await once(server.listen(...where), "listening");
  onTestFinished(() => void server.close());
  return server.address();
}

test("the endpoint decides, whatever dockerode would make of the environment", async () => {
  vi.stubEnv("DOCKER_HOST", "tcp://127.0.0.1:2376");
  const socket = await listen(createServer(answer), join(scratchFolder(), "engine.sock"));
  expect(await engineAt(`unix://${socket}`)).toMatchObject({ kind: "user", architecture: "arm64", cores: 7 });
});

test("tcp:// works without TLS", async () => {
  const { port } = await listen(createServer(answer), 0, "127.0.0.1");
  expect(await engineAt(`tcp://127.0.0.1:${port}`)).toMatchObject({ cores: 7 });
});

test("TLS presents the client's certificate and verifies the engine's", async (context) => {
  skipWithout(context, needs.program("openssl"));
  const folder = scratchFolder();
  const request =
    "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=engine -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "ignore" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  const { port } = await listen(createTlsServer({ key, cert, ca: cert, requestCert: true }, answer), 0, "127.0.0.1");
  const find = () => engineAt(`tcp://127.0.0.1:${port}`, { DOCKER_TLS_VERIFY: "1", DOCKER_CERT_PATH: folder });

  await expect(find()).rejects.toThrow(/self.signed certificate/);
  writeFileSync(join(folder, "ca.pem"), cert);
  expect(await find()).toMatchObject({ cores: 7 });
});

test("ssh:// goes through the user's ssh command", async () => {
  const folder = scratchFolder();
  const socket = await listen(createServer(answer), join(folder, "engine.sock"));
  const relay = `process.stdin.pipe(net.connect("${socket}")).pipe(process.stdout)`;
  writeFileSync(
    join(folder, "ssh"),
    `#!/bin/sh\necho "$@" > ${folder}/args\nexec ${process.execPath} -e '${relay}'\n`,
    { mode: 0o755 },
  );
  vi.stubEnv("PATH", `${folder}${delimiter}${process.env.PATH}`);

  expect(await engineAt("ssh://me@localhost:2222")).toMatchObject({ cores: 7 });
  expect(readFileSync(join(folder, "args"), "utf8")).toBe("-l me -p 2222 -- localhost docker system dial-stdio\n");
});

test("a missing socket is an error only if somebody named it", async () => {
  const address = `unix://${scratchFolder()}/none.sock`;
  expect(await findUserEngine({ address })).toBeUndefined();
  await expect(engineAt(address)).rejects.toThrow(/named by DOCKER_HOST, does not answer.*unset DOCKER_HOST/);
});

test("another kind of server is not taken for an engine", async () => {
  const socket = await listen(
    createServer((_, response) => response.end("hello")),
    join(scratchFolder(), "web.sock"),
  );
  await expect(engineAt(`unix://${socket}`)).rejects.toThrow("not a Docker engine");
});

test.each(["ftp://localhost", "tcp://", "ssh://me:hunter2@localhost"])(
  "%s is refused without being quoted",
  async (address) => {
    await expect(engineAt(address)).rejects.toThrow(/^The address in DOCKER_HOST is not of the form/);
  },
);
