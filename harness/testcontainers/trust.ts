import { posix } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type Docker from "dockerode";
import { tarStream } from "../support/libraries.js";
import { bindMounts, isWithin } from "./refusals.js";

const labBundle = "/etc/pullrig/ca-bundle.crt";
const debianBundle = "/etc/ssl/certs/ca-certificates.crt";
/** Those of Debian, Red Hat, SUSE and Alpine. */
const systemBundles = [debianBundle, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"];
/** Where the tools that rebuild those bundles look. */
const anchors = ["/usr/local/share/ca-certificates/pullrig.crt", "/etc/pki/ca-trust/source/anchors/pullrig.crt"];
const variables = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "AWS_CA_BUNDLE",
];
const mostLinks = 8;

interface File {
  path: string;
  content: Buffer;
}

/** The variables that name the lab's CA, except those that the user or the image has set. */
export function labCaVariables(alreadySet: readonly string[]): string[] {
  const isFree = (name: string): boolean => !alreadySet.some((assignment) => assignment.startsWith(`${name}=`));
  return variables.filter(isFree).map((name) => `${name}=${labBundle}`);
}

/** The file at the end of any links, if there is one. */
async function fileAt(container: Docker.Container, path: string, links = 0): Promise<File | undefined> {
  const archive = await container.getArchive({ path }).catch((error: { statusCode?: number }) => {
    if (error.statusCode !== 404) throw error;
  });
  if (!archive || links > mostLinks) return undefined;
  const entries = tarStream().extract();
  entries.end(await buffer(archive));
  for await (const entry of entries) {
    const { type, linkname } = entry.header;
    if (type === "symlink") return fileAt(container, posix.resolve(posix.dirname(path), linkname ?? ""), links + 1);
    return type === "file" ? { path, content: await buffer(entry as AsyncIterable<Buffer>) } : undefined;
  }
  return undefined;
}

/** Adds the CA to whichever trust stores a container has, before it starts. */
export async function addTrust(container: Docker.Container, host: Docker.HostConfig, ca: string): Promise<void> {
  const found = await Promise.all(systemBundles.map((path) => fileAt(container, path)));
  const bundles = found.filter((file) => file !== undefined);
  const [first = { path: debianBundle, content: Buffer.alloc(0) }, ...others] = bundles;
  const files = [
    first,
    ...others,
    { ...first, path: labBundle },
    ...anchors.map((path) => ({ path, content: Buffer.alloc(0) })),
  ];
  // What is mounted belongs to the user's machine.
  const isOwn = ({ path }: File): boolean => !bindMounts(host).some(({ target }) => isWithin(target, path));
  const entries = files.filter(isOwn).map(({ path, content }) => ({
    name: path.slice(1),
    mode: 0o644,
    content: Buffer.concat([content, Buffer.from(`\n${ca}\n`)]),
  }));
  const { tarOf } = await import("../support/tar-of.js");
  await container.putArchive(Readable.from(tarOf(entries)), { path: "/" });
}
