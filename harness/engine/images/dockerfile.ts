import { Readable } from "node:stream";
import type Docker from "dockerode";
import { pack } from "tar-stream";
import type { BuildLog } from "./build-log.js";
import { engineEvents } from "./engine-stream.js";
import type { BuildContext } from "./recipes.js";

/** Builds the context's Dockerfile, and returns the image's id. */
export async function buildDockerfile(
  docker: Docker,
  context: BuildContext,
  options: Docker.ImageBuildOptions,
  log: BuildLog,
): Promise<string> {
  const response = await docker.buildImage(archive(context), {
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

function archive(context: BuildContext): NodeJS.ReadableStream {
  const tar = pack();
  for (const [name, contents] of context) {
    tar.entry({ name, mode: name.startsWith("bin/") ? 0o755 : 0o644, mtime: new Date(0) }, contents);
  }
  tar.finalize();
  return Readable.from(tar, { objectMode: false });
}
