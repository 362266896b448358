// Units that run podman: by an Exec line, or as Quadlet makes them. Their commands are read, and never run.
import { posix } from "node:path";
import type { LoggedFailure } from "../../read/log/index.js";
import type { FileOnNode } from "../../../formats/node-file.js";
import { serviceDirectives, sinceReset } from "../../../formats/systemd/load-order.js";
import { readDirectives, type Directive } from "../../../formats/systemd/unit-file.js";
import type { NodeSigns } from "../model.js";
import { quadletFolders, quadletPatterns } from "./places.js";

const podmanPulls = /(?:^|[\s/"'@+!:-])podman\s(?:[^;&|]{0,200}\s)?(?:pull|run|create|play)\s/;
const nodeNeeds =
  /^(?:systemd-|pullrig|dbus|containerd\.|(?:[a-z]+-)?getty|nftables\.|modprobe@|kmod-|ldconfig\.|user[@-]|e2scrub)/;

export function isQuadlet({ path }: FileOnNode): boolean {
  return quadletFolders.includes(posix.dirname(path));
}

/** The service that a unit file or a Quadlet is for. */
export function unitOf(file: FileOnNode): string {
  const { name, base, ext } = posix.parse(file.path);
  if (!isQuadlet(file)) return base;
  const named = readDirectives(file.content).findLast(({ key }) => key === "ServiceName")?.value;
  return `${named ?? (ext === ".image" ? `${name}-image` : name)}.service`;
}

function pullsIn(directives: Directive[]): string[] {
  return directives.flatMap(({ key, value }) => {
    if (key === "Image" || key === "Yaml" || key === "PodmanArgs") return value;
    if (key === "TLSVerify") return `--tls-verify=${/^(1|yes|true|on)$/i.test(value)}`;
    if (key === "CertDir") return `--cert-dir=${value}`;
    return key.startsWith("ExecStart") && podmanPulls.test(value) ? value : [];
  });
}

const wordsOf = (pulls: string[]): string[] => pulls.flatMap((pull) => pull.split(/[\s"']+|docker:\/\//));

/** Whether the words name the image, which a log gives in full. */
function names(words: string[], image: string): boolean {
  return words.some((word) => [word, `${word}:latest`].some((name) => `/${image}`.endsWith(`/${name}`)));
}

export const signFiles = ["/etc/systemd/system/*.service", ...quadletPatterns];

export function runsPodman(node: NodeSigns): FileOnNode[] {
  const units = node.find(...signFiles).map((path) => ({ path, content: Buffer.from(node.linesOf(path).join("\n")) }));
  return units.filter(({ content }) => pullsIn(readDirectives(content)).length > 0);
}

/** The log's unit, or one that pulls the log's image. With no log, the only one that pulls. */
export function chooseUnit(node: NodeSigns, logged?: LoggedFailure): string | undefined {
  const pulling = runsPodman(node);
  const image = logged?.image;
  const fitting = image
    ? pulling.filter(({ content }) => names(wordsOf(pullsIn(readDirectives(content))), image))
    : pulling;
  const unit = logged?.unit ?? (fitting.length === 1 ? unitOf(fitting[0]!) : undefined);
  return unit && /^\w[\w:.@-]{0,200}(?<!@)\.service$/.test(unit) && !nodeNeeds.test(unit) ? unit : undefined;
}

/** The flags of the unit's pull that affect TLS. No other word of its command reaches the lab. */
export function flagsInUnit(unit: string, files: readonly FileOnNode[]): string[] {
  const service = serviceDirectives(unit, files);
  const quadlets = files.filter((file) => isQuadlet(file) && unitOf(file) === unit);
  const pulls = pullsIn([
    ...["ExecStartPre", "ExecStart"].flatMap((key) => sinceReset(service, key)),
    ...quadlets.flatMap(({ content }) => readDirectives(content)),
  ]);
  const words = wordsOf(pulls.map((pull) => pull.replace(/--cert-dir\s+/, "--cert-dir=")));
  return [...new Set(words.filter((word) => /^--(tls-verify=(true|false|0|1)|cert-dir=\/[\w./:-]+)$/.test(word)))];
}

/** The folder that `--cert-dir` puts in the place of certs.d/HOST. */
export function certDirIn(flags: readonly string[]): string | undefined {
  return /--cert-dir[= ](\S+)/.exec(flags.join(" "))?.[1];
}
