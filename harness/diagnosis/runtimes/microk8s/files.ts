// What MicroK8s makes of the files in its args folder.
import { posix } from "node:path";
import { sourceScript } from "../../../formats/shell-profile.js";
import { unitEnvironment, type UnitEnvironment } from "../../../formats/systemd/unit-environment.js";
import type { NodeFile, RuntimeService } from "../../customer.js";
import { ownFile } from "../../own-files.js";
import type { ConfigSource } from "../own-containerd/view.js";

export const service: RuntimeService = { name: "microk8s", unit: "snap.microk8s.daemon-containerd.service" };

export const argsFolder = "/var/snap/microk8s/current/args";
export const scriptPath = `${argsFolder}/containerd-env`;
export const templatePath = `${argsFolder}/containerd-template.toml`;
export const generatedPath = `${argsFolder}/containerd.toml`;
export const hostsFolder = `${argsFolder}/certs.d`;

const stockTemplate = ownFile(templatePath, "containerd-config", [
  "version = 2",
  '[plugins."io.containerd.grpc.v1.cri".registry]',
  `  config_path = "${hostsFolder}"`,
]);

export function configSource(files: readonly NodeFile[]): ConfigSource {
  return {
    template: files.find(({ path }) => path === templatePath) ?? stockTemplate,
    render: (line) =>
      line
        .replaceAll("${SNAP_DATA}", posix.dirname(argsFolder))
        .replaceAll("${SNAP_COMMON}", "/var/snap/microk8s/common"),
  };
}

/** A shell takes systemd's variables, and sources containerd-env with every variable exported. */
export function environmentOf(files: readonly NodeFile[]): UnitEnvironment {
  const environment = unitEnvironment(service.unit, files);
  const script = files.find(({ path }) => path === scriptPath);
  if (!script) return environment;
  const inherited = [...environment.variables].map(
    ([name, { value }]) => [name, { value, exported: true, line: 0 }] as const,
  );
  const variables = [...sourceScript(script.content, new Map(inherited))].map(
    ([name, { value, line }]) =>
      [name, line === 0 ? environment.variables.get(name)! : { value, line, file: scriptPath }] as const,
  );
  return { ...environment, variables: new Map(variables) };
}
