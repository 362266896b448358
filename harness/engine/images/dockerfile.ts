import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type Docker from "dockerode";
import { tarStream } from "../../support/libraries.js";
import type { BuildLog } from "./build-log.js";
import { engineEvents } from "./engine-stream.js";
import type { BuildContext } from "./recipes.js";

/** Builds the context's Dockerfile, and returns the image's id. `programs` are streamed from disk into bin/. */
export async function buildDockerfile(
  docker: Docker,
  context: BuildContext,
  options: Docker.ImageBuildOptions,
  log: BuildLog,
  programs: readonly string[] = [],
): Promise<string> {
  const response = await docker.buildImage(archive(context, programs), {
    ...options,
    forcerm: true,
    // A private engine has no bridge, and on any engine the user's proxy may listen on loopback.
    networkmode: "host",
  });
  let id: string | undefined;
  for await (const { stream = "", aux } of engineEvents(response, log)) {
    id = aux?.ID ?? id;
    if (/^Step .* RUN .*sh \S+install-packages/.test(stream)) log.stage("installing packages");
    else if (/^Step .* COPY bin\//.test(stream)) log.stage("adding the binaries");
    else if (/^Step .* COPY (?!install-packages)/.test(stream)) log.stage("adding pullrig's files");
  }
  if (!id) throw log.failure("The engine ended the build without an image.");
  return id;
}

function archive(context: BuildContext, programs: readonly string[]): NodeJS.ReadableStream {
  const tar = tarStream().pack();
  for (const [name, contents] of context) {
    tar.entry({ name, mode: name.startsWith("bin/") ? 0o755 : 0o644, mtime: new Date(0) }, contents);
  }
  async function addPrograms(): Promise<void> {
    for (const path of programs) {
      const header = { name: `bin/${basename(path)}`, size: (await stat(path)).size, mode: 0o755, mtime: new Date(0) };
      await pipeline(createReadStream(path), tar.entry(header));
    }
    tar.finalize();
  }
  addPrograms().catch((error: Error) => tar.destroy(error));
  return Readable.from(tar, { objectMode: false });
}
