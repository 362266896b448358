// A setting that stays out of the lab, where it can stop a pull at the very stage at which the node's own pull fails.
import type { Case } from "../case.js";
import type { Finding } from "../findings.js";
import type { Stage } from "../read/log/parse-error.js";

interface Suspect {
  names: RegExp;
  stages: Stage[];
  /** It follows the setting's name. */
  effect: string;
}

/** Of those that fit one stage, the likeliest comes first. */
const suspects: Suspect[] = [
  {
    names: /^(PrivateNetwork|NetworkNamespacePath|IPAddressDeny|Restrict(NetworkInterfaces|AddressFamilies))$/,
    stages: ["name-lookup", "connect", "start-up"],
    effect: "limits the network that the unit can use",
  },
  {
    names: /^(Exec(StartPre|Condition)|(Condition|Assert)\w+)$/,
    stages: ["start-up"],
    effect: "must succeed before the unit starts",
  },
  {
    names: /^(InaccessiblePaths|TemporaryFileSystem|RootDirectory|RootImage|Bind(ReadOnly)?Paths)$/,
    stages: ["tls", "name-lookup", "token", "layer", "unpack", "start-up"],
    effect: "changes which files the unit sees, such as the trust store, the resolver's settings and the image store",
  },
  {
    names: /^(snapshotter|CONTAINERD_SNAPSHOTTER|storage[-_]driver|STORAGE_DRIVER|differ)$/,
    stages: ["unpack", "layer", "start-up"],
    effect: "chooses how layers are stored, and the node may lack what it names",
  },
  {
    names: /^(image_copy_tmp_dir|\w*TMPDIR)$/,
    stages: ["layer", "unpack"],
    effect: "names the folder for downloads, which must exist and have room",
  },
  {
    names: /^(ReadOnlyPaths|ProtectSystem|LimitFSIZE|User|DynamicUser|CapabilityBoundingSet|SystemCallFilter)$/,
    stages: ["layer", "unpack", "start-up"],
    effect: "limits what the unit may write or do",
  },
  {
    names: /^(currentContext|(DOCKER|CONTAINER)_HOST|CONTAINER_CONNECTION|CONTAINERD_ADDRESS|remote)$/,
    stages: ["start-up"],
    effect: "sends the client to another daemon, which may be gone",
  },
  {
    names: /^(authorization|credsStore|credential-helpers|REGISTRY_AUTH_FILE|\w+_auth_file|DOCKER_CONFIG)$/i,
    stages: ["token"],
    effect: "decides which credentials are sent",
  },
  {
    names: /^(\w*GODEBUG|GOFIPS\w*|GOLANG_FIPS|OPENSSL_\w+|RES_OPTIONS|LOCALDOMAIN|HOSTALIASES)$/,
    stages: ["tls", "name-lookup"],
    effect: "changes how the runtime looks up names or speaks TLS",
  },
];

/** Whether a failure by this file's settings would be in no journal, as is that of Docker's client or of podman. */
function failsUnlogged({ setup, customer }: Case, file: string): boolean {
  const isClients = customer.files.some(({ path, role }) => path === file && role === "client-config");
  return isClients || (setup.client === "podman" && file.includes("/containers/"));
}

/** A setting is suspect if the error arose at its stage, or, with no error, if the probe got the image without it. */
export function suspectedSettings(known: Case, probeGetsImage: boolean): Finding[] {
  const { logged, unexplained } = known;
  const because = [
    ...(probeGetsImage ? ["The probe, which runs without it, gets the image."] : []),
    logged
      ? "The node's error fits it."
      : "It is a suspect only if the pull does fail, which the archive does not show.",
  ].join(" ");
  return suspects
    .flatMap(({ names, stages, effect }) =>
      unexplained.flatMap(({ source, text }): Finding[] => {
        const [, file, line] = /^(.+):(\d+)$/.exec(source) ?? [];
        if (!file || !names.test(text)) return [];
        const fits = logged ? stages.includes(logged.stage ?? "layer") : probeGetsImage && failsUnlogged(known, file);
        const explanation = `${text} ${effect}. ${because}`;
        return fits ? [{ code: "setting-in-the-way", file, line: Number(line), explanation, basis: "likely" }] : [];
      }),
    )
    .slice(0, 2);
}
