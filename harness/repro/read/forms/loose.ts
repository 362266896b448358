// One of the node's own files, sent without its path.
import { posix } from "node:path";
import { UsageError } from "../../../errors.js";
import type { FileRole, NodeFile } from "../../customer.js";
import { loadingDropIn } from "../node/distributions.js";
import { dropInFolder, placeIn } from "../node/places.js";
import type { Intake } from "../intake.js";
import { plainQuotes } from "../../../formats/text.js";
import type { Form, InputFile } from "./form.js";
import { headingPath } from "./paste.js";

export interface LooseFile {
  /** "unit" takes in drop-ins, and "environment-file" profiles. */
  kind: FileRole;
  name: string;
  /** Where it goes, unless another file names a path for it. */
  path?: string;
  /** The path follows from the file's name or folder, and is not only the likeliest. */
  known: boolean;
  content: Buffer;
  source: string;
}

const signs: [FileRole, RegExp][] = [
  ["manager-config", /^(\[Manager\]|DefaultEnvironment\s*=)/],
  ["unit", /^(\[(Service|Unit)\]|(Environment(File)?|ExecStart)\s*=)/i],
  ["containerd-config", /^(\[plugins[.\]]|\[grpc\]|version\s*=\s*\d\s*(#|$)|(imports|disabled_plugins)\s*=)/],
  ["hosts-toml", /^(\[\s*host\.|server\s*=\s*["'“])/],
  ["certificate", /^-----BEGIN CERTIFICATE-----/],
  ["environment-file", /^(export\s+)?["“]?\w{0,40}(https?|all|no)_proxy\s*=/i],
  ["etc-hosts", /^(127\.0\.[01]\.1|::1)\s+[a-z]/i],
];

const pathsByName: [RegExp, string][] = [
  [/^environment$/, "/etc"],
  [/^hosts$/, "/etc"],
  [/^(containerd|k3s|k3s-agent|rke2-(server|agent))$/, "/etc/default"],
  [/^k3s.*\.service\.env$/, "/etc/systemd/system"],
  [/^rke2-.*\.env$/, "/usr/local/lib/systemd/system"],
  [/^containerd-env$/, "/var/snap/microk8s/current/args"],
  [/^config\.toml$/, "/etc/containerd"],
  [/\.service$/, "/etc/systemd/system"],
];

function kindOf({ lines }: InputFile): FileRole | undefined {
  return signs.find(([, sign]) => lines.some((line) => sign.test(line)))?.[0];
}

/** Without what a mail program or a browser adds. */
function nameOf({ path }: InputFile): string {
  return posix
    .basename(path)
    .replace(/\.txt$/i, "")
    .replace(/ \(\d+\)/, "");
}

function knownPath(file: InputFile): string | undefined {
  const name = nameOf(file);
  const inPlace = placeIn(file.path);
  if (inPlace && (!inPlace.place.ifProxy || kindOf(file))) return inPlace.path;
  const [folder = "", above] = posix.dirname(file.path).split("/").reverse();
  if (folder.endsWith(".service.d")) return `/etc/systemd/system/${folder}/${posix.basename(file.path)}`;
  if (above === "certs.d" && /\.(toml|crt)$/.test(name)) return `/etc/containerd/certs.d/${folder}/${name}`;
  const commented = file.lines.slice(0, 5).map(headingPath).find(Boolean);
  if (commented) return posix.normalize(commented);
  const usual = pathsByName.find(([pattern]) => pattern.test(name));
  // A name alone says too little of a file such as `containerd`, which may be the program.
  return usual && (kindOf(file) || /\.(env|service)$/.test(name)) ? `${usual[1]}/${name}` : undefined;
}

function registryOf({ lines, path }: InputFile): string | undefined {
  const server = lines
    .map((line) => /^server\s*=\s*["'](?:\w+:\/\/)?(?:[^"'/]*@)?([\w.:-]+)/.exec(plainQuotes(line))?.[1])
    .find(Boolean);
  const folder = posix.basename(posix.dirname(path));
  return (
    server?.replace(/^(registry-1|index)\.docker\.io$/, "docker.io") ??
    (/^(_default|[a-z\d-]+(\.[a-z]+)+(:\d+)?)$/.test(folder) ? folder : undefined)
  );
}

function likeliestPath(kind: FileRole, file: InputFile): string | undefined {
  const name = nameOf(file);
  const stem = name.replace(/\.\w+$/, "");
  const has = (sign: RegExp): boolean => file.lines.some((line) => sign.test(line));
  switch (kind) {
    case "unit":
      if (!has(/^\[Unit\]/) || !has(/^ExecStart\s*=/) || has(/^ExecStart\s*=$/)) return `${dropInFolder}/${stem}.conf`;
      return `/etc/systemd/system/${has(/^ExecStart\s*=\s*\S*containerd(\s|$)/) ? "containerd" : stem}.service`;
    case "manager-config":
      return `/etc/systemd/system.conf.d/${stem}.conf`;
    case "containerd-config":
      return "/etc/containerd/config.toml";
    case "hosts-toml":
      return registryOf(file) && `/etc/containerd/certs.d/${registryOf(file)}/hosts.toml`;
    case "certificate":
      return `/usr/local/share/ca-certificates/${stem}.crt`;
    case "etc-hosts":
      return "/etc/hosts";
    default:
      if (/microk8s/i.test(name) || has(/^#.*microk8s/i)) return "/var/snap/microk8s/current/args/containerd-env";
      if (/rke2/i.test(name) || has(/^RKE2_/)) return "/etc/default/rke2-server";
      if (/k3s/i.test(name) || has(/^(K3S|CONTAINERD)_/)) return "/etc/systemd/system/k3s.service.env";
      if (/\.sh$|profile|bashrc/.test(name) || has(/^#!/)) return `/etc/profile.d/${stem || "profile"}.sh`;
      return has(/^PATH=/) || /environment/.test(name) ? "/etc/environment" : undefined;
  }
}

export const looseFile: Form = {
  recognises: (file) => kindOf(file) !== undefined || knownPath(file) !== undefined,

  read(file, intake) {
    const known = knownPath(file);
    const kind = kindOf(file) ?? placeIn(known ?? "")?.place.role ?? "unit";
    const path = known ?? likeliestPath(kind, file);
    if (!path && kind === "hosts-toml") {
      throw new UsageError(
        `${file.label}:1: with no server line, its registry is unknown. Put it in a folder certs.d/REGISTRY/.`,
      );
    }
    intake.loose.push({
      kind,
      name: nameOf(file),
      path,
      known: known !== undefined,
      content: file.content,
      source: file.label,
    });
  },
};

/** The node's files for a loose one that no other file names. */
export function placeLooseFile({ name, path, content, source }: LooseFile, intake: Intake): NodeFile[] {
  if (path) {
    intake.note("assumptions", `${source} is taken to be ${path}.`);
    return [{ path, role: placeIn(path)?.place.role ?? "other-unit", content, source }];
  }
  const safeName = name.replace(/[^\w.-]/g, "_");
  const assumed = `/etc/containerd/${safeName.replace(/\.env$/, "")}.env`;
  intake.note(
    "assumptions",
    `${source} is taken to be an EnvironmentFile= of containerd's at ${assumed}, loaded by a drop-in of ours. If it is /etc/environment, name it "environment".`,
  );
  return [{ path: assumed, role: "environment-file", content, source }, loadingDropIn(safeName, [assumed], source)];
}
