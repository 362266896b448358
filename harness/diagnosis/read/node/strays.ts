// The files that lie where the runtime does not look. They are known by their content, whatever they are named.
import type { Holding, NodeFile } from "../../customer.js";
import { skim } from "../text.js";
import type { HeldFile } from "../tree/tree.js";

const largest = 2 ** 20;

/** A file anywhere else was put beside the node's files, and so has no path on the node. */
const onNode = /^\/(etc|usr|lib|run|opt|srv|var(?!\/log\/)|root|home|data|mnt|tmp|system)\//;

/** The first of these signs that any line has decides what a file holds. */
const signs: [Holding, RegExp][] = [
  ["certificate", /^-----BEGIN CERTIFICATE-----/],
  ["key", /^-----BEGIN [A-Z ]*PRIVATE KEY-----/],
  ["json", /^\{\s*("|$)/],
  ["variables", /^(\[(Service|Unit|Manager)\]|Environment\s*=)/i],
  ["toml", /^\[\[?\s*["'a-z][^,]*\]\s*(#|$)/i],
  ["variables", /^(export\s+)?([A-Z][A-Z\d_]*|\w*_proxy)\s*=/],
  ["toml", /^[\w."-]+\s*=\s*\S/],
  ["yaml", /^["'*\w][^\s=]*:(\s|$)/],
];

export function withoutKeys(content: Buffer): Buffer {
  if (!content.includes("PRIVATE KEY")) return content;
  const certificates = content.toString("latin1").match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g);
  return Buffer.from(certificates?.map((block) => `${block}\n`).join("") ?? "", "latin1");
}

function holdingOf(path: string, content: Buffer): Holding | undefined {
  if (path.endsWith(".key")) return "key";
  const lines = skim(content);
  // A YAML file may hold a certificate or a whole config as one value.
  if (/\.ya?ml$/.test(path) && !lines[0]?.startsWith("{")) return "yaml";
  return signs.find(([, sign]) => lines.some((line) => sign.test(line)))?.[0];
}

/** Undefined if it has no path on the node, or holds no settings, certificate or key. */
export function asStray(path: string, { content, source }: HeldFile): NodeFile | undefined {
  const holds = onNode.test(path) && content.length <= largest ? holdingOf(path, content) : undefined;
  return (
    holds && { path, role: "stray", holds, source, content: holds === "key" ? Buffer.alloc(0) : withoutKeys(content) }
  );
}
