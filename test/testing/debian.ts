import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { extract } from "tar-stream";
import { onTestFinished, vi } from "vitest";
import { ImageBuilder } from "../../harness/engine/images/build.js";
import { planImage } from "../../harness/engine/images/recipes.js";
import { baseSetting } from "../../harness/engine/images/settings.js";
import { release, serve, tarball } from "../../harness/engine/images/testing/releases.js";
import { builtInVersions } from "../../harness/support/versions.js";
import { project } from "./cli.js";

export async function shell({ docker }, image, script) {
  const output = new PassThrough();
  const options = { Entrypoint: ["sh", "-c"], HostConfig: { NetworkMode: "none" } };
  const [printed, [, container]] = await Promise.all([text(output), docker.run(image, [script], output, options)]);
  await container.remove();
  return printed.replaceAll("\r", "");
}

export function planFor(engine, spec, base = baseSetting(engine.kind)) {
  return planImage(spec, { base, architecture: engine.architecture });
}

/** Builds the plan under a tag that lasts until the test ends. */
export async function buildTrial({ docker }, plan) {
  const tag = `pullrig/trial:${randomUUID()}`;
  const progress = [];
  const image = await new ImageBuilder(docker, (line) => progress.push(line)).ensure({ ...plan, tag });
  // Untagged layers below it may be another build's cache.
  onTestFinished(async () => void (await docker.getImage(tag).remove({ noprune: true, force: true })));
  return { ...image, warnings: progress.filter((line) => line.includes("warning")) };
}

/** The parent after a shell script, as an image that no cache has seen. */
export async function altered(engine, parent, script) {
  const dockerfile = `ARG BASE\nFROM \${BASE}\nCOPY alter /\nRUN sh -e /alter ${randomUUID()}\nENTRYPOINT []`;
  const context = new Map(Object.entries({ Dockerfile: Buffer.from(dockerfile), alter: Buffer.from(script) }));
  return (await buildTrial(engine, { name: "base", suite: "", parent, context })).tag;
}

/** Until the test ends, builds use a proxy on loopback, which answers for every host. Returns what it was asked for. */
export async function standInForDebian(answer, address = "127.0.0.1") {
  const asked = [];
  const server = createServer(async (request, response) => {
    asked.push(request.url);
    const body = await answer(new URL(request.url));
    response.writeHead(body === undefined ? 404 : 200, { "content-length": Buffer.byteLength(body ?? "") }).end(body);
  });
  await once(server.listen(0, address), "listening");
  const { port } = server.address();
  vi.stubEnv("http_proxy", `http://${address}:${port}`);
  vi.stubEnv("no_proxy", "none.invalid");
  vi.stubEnv("PULLRIG_MIRROR", "");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  return { asked, port };
}

/** A package with no files. */
async function deb(control) {
  const members = {
    "debian-binary": "2.0\n",
    "control.tar.gz": await tarball({ control }),
    "data.tar.gz": await tarball({}),
  };
  const parts = Object.entries(members).flatMap(([name, body]) => [
    `${name.padEnd(16)}${"0".padEnd(12)}0     0     100644  ${String(body.length).padEnd(10)}\`\n`,
    body,
    body.length % 2 ? "\n" : "",
  ]);
  return Buffer.concat(["!<arch>\n", ...parts].map((part) => Buffer.from(part)));
}

/** An unsigned suite of empty packages, each given as its name, its version and further fields. Files are by URL. */
export async function suiteOf(url, suite, packages) {
  const sha256 = (body) => createHash("sha256").update(body).digest("hex");
  const files = {};
  let index = "";
  for (const [name, version, ...fields] of packages) {
    const head = [`Package: ${name}`, `Version: ${version}`, "Architecture: all", "Description: none", ...fields];
    const path = `pool/${name}-${version}.deb`;
    const file = (files[`${url}/${path}`] = await deb(`${head.join("\n")}\n`));
    index += `${head.join("\n")}\nFilename: ${path}\nSize: ${file.length}\nSHA256: ${sha256(file)}\n\n`;
  }
  const listed = ` ${sha256(index)} ${index.length} main/binary-all/Packages`;
  files[`${url}/dists/${suite}/Release`] =
    `Codename: ${suite}\nDate: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n${listed}\n`;
  files[`${url}/dists/${suite}/main/binary-all/Packages`] = index;
  return files;
}

/** Serves a built-in node's own binaries on loopback, as the upstream release of its row. */
export async function serveReleaseOf(engine, label) {
  const { tag } = await new ImageBuilder(engine.docker).ensure(planFor(engine, { kind: "node", label }));
  const container = await engine.docker.createContainer({ Image: tag });
  const binaries = {};
  for (const name of ["containerd", "containerd-shim-runc-v2", "ctr"]) {
    const entries = (await container.getArchive({ path: `/usr/bin/${name}` })).pipe(extract());
    for await (const entry of entries) binaries[`bin/${name}`] = await buffer(entry);
  }
  await container.remove();
  const row = builtInVersions.find((version) => version.label === label);
  const { url } = await serve(release(row.release, engine.architecture, await tarball(binaries)));
  vi.stubEnv("PULLRIG_RELEASES_URL", url);
  vi.stubEnv("PULLRIG_CACHE", project({ onTestFinished }));
  vi.stubEnv("no_proxy", "127.0.0.1");
  onTestFinished(() => void vi.unstubAllEnvs());
  return row;
}
