import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { onTestFinished } from "vitest";

export async function tarball(files) {
  const tar = pack();
  for (const [name, contents] of Object.entries(files)) tar.entry({ name }, contents);
  tar.finalize();
  return gzipSync(await buffer(tar), { level: 1 });
}

/** A release's two files, by their paths on the server. */
export function release(version, architecture, contents) {
  const name = `containerd-${version}-linux-${architecture}.tar.gz`;
  const checksum = createHash("sha256").update(contents).digest("hex");
  return { [`/v${version}/${name}`]: contents, [`/v${version}/${name}.sha256sum`]: `${checksum}  ${name}\n` };
}

/** Serves files on loopback until the test ends, also when asked as a proxy. Like GitHub, it redirects first. */
export async function serve(files) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const file = files[pathname];
    if (!file) response.writeHead(404).end();
    else if (!search) response.writeHead(302, { location: `${pathname}?asset` }).end();
    else if (typeof file === "function") file(response);
    else response.end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
