// CRI-O is in no Debian suite. podman's API service pulls by the same library, so it stands in, as crio.service.
import { semver } from "../../support/libraries.js";
import { parseReference } from "../../formats/image-reference.js";
import { noProxyMatches } from "../../formats/no-proxy.js";
import { localDropInFolder } from "../../formats/systemd/load-order.js";
import type { NodeFile } from "../../diagnosis/customer.js";
import { fromMoved } from "../../diagnosis/sanitize/destinations.js";
import { ownFile } from "../../diagnosis/own-files.js";
import { writeLines } from "../actions.js";
import type { Setup } from "../../diagnosis/setup.js";
import { configWithVariables } from "../../runtimes/podman/containers-conf.js";
import { systemFolder } from "../../diagnosis/runtimes/podman/places.js";
import { withoutOurAliases } from "./podman.js";
import { imageSetting, policyFile, policyPath } from "../../diagnosis/runtimes/cri-o/config.js";
import { crioService, sharedPolicyPath } from "../../diagnosis/runtimes/cri-o/places.js";
import type { RuntimeInLab } from "./runtime-in-lab.js";
import { packagedUnit } from "../../diagnosis/runtimes/cri-o/model.js";

const socket = "unix:///run/crio.sock";
/** podman reads these two files in place of containers.conf, which CRI-O does not read. */
const serviceConfig = "/usr/local/lib/pullrig/service.conf";
const clientConfig = "/usr/local/lib/pullrig/client.conf";

/** These files count as CRI-O's config, so that a daemon that has not seen the customer's unit files still starts. */
const standInFiles = [
  ownFile(packagedUnit.path, "crio-config", ["[Service]"]),
  ownFile(serviceConfig, "crio-config", [configWithVariables({})]),
  ownFile(`${localDropInFolder(crioService.unit)}/pullrig-start.conf`, "crio-config", [
    "[Service]",
    "Type=notify",
    "ExecStart=",
    `ExecStart=/usr/bin/env CONTAINERS_CONF=${serviceConfig} podman system service --time 0 ${socket}`,
  ]),
];

/** From 1.34 CRI-O enforces short names, whatever registries.conf says. Only a log of such a failure brings one into the lab. */
const enforcedShortNames = ownFile(`${systemFolder}/registries.conf.d/zz-pullrig.conf`, "registries-conf", [
  'short-name-mode = "enforcing"',
]);

/** An entry is a registry's name, or a range of addresses. */
function isListedInsecure({ files, image, runtimeVersion = "" }: Setup): boolean {
  if (semver().satisfies(runtimeVersion, ">=1.35")) return false;
  const { registry, host, port } = parseReference(image);
  return imageSetting(files, "insecure_registries").some(
    ({ text }) => text === registry || (/\/\d+$/.test(text) && noProxyMatches(text, host, port)),
  );
}

/** podman's service reads only the shared policy, so CRI-O's own takes that one's place. */
function withOwnPolicy({ files }: Setup, safe: NodeFile[]): NodeFile[] {
  const own = policyPath(files);
  return safe.flatMap((file) => {
    if (file.role !== "signature-policy") return file;
    return fromMoved(file.path) === own ? { ...file, path: sharedPolicyPath } : [];
  });
}

export const crioInLab: RuntimeInLab = {
  standIn: (setup) =>
    [
      "podman's API service stood in for CRI-O, as crio.service. It pulls by the same library, registries.conf and certs.d.",
      isListedInsecure(setup) &&
        "--tls-verify=false stood in for insecure_registries, which CRI-O 1.35 and later ignore.",
      policyPath(setup.files) !== sharedPolicyPath &&
        !policyFile(setup) &&
        "The input lacks the file that signature_policy names, which is assumed to accept the image.",
      setup.client === "sandbox" && "A login that is given to podman stands in for one in pause_image_auth_file.",
    ]
      .filter(Boolean)
      .join(" "),
  adaptToLab: (setup, safe) => [
    ...standInFiles,
    ...(setup.shortName ? [enforcedShortNames] : []),
    ...withOwnPolicy(setup, safe),
  ],
  pullActions(setup, written) {
    const { clientLogin: login, shortName } = setup;
    const options = {
      env: { CONTAINERS_CONF: clientConfig, CONTAINER_HOST: socket },
      ...(login && { login }),
      ...(isListedInsecure(setup) && { args: ["--tls-verify=false"] }),
    };
    const aliases = withoutOurAliases(setup, written);
    return [
      // The service read the packaged aliases as it started, so it must start again without them.
      ...(aliases.length > 0 ? [...aliases, { do: "restart" } as const] : []),
      writeLines(clientConfig, "[engine]", "remote = true"),
      { do: "pull", options, ...(shortName && { name: shortName }) },
    ];
  },
};
