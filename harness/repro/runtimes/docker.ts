import type { NodeFile } from "../../diagnosis/customer.js";
import { settingsInEffect } from "../../diagnosis/runtimes/docker/settings.js";
import { hasPath } from "../../diagnosis/runtimes/docker/versions.js";
import { isInRange } from "../../diagnosis/runtimes/versions.js";
import type { Setup } from "../../diagnosis/setup.js";
import { parses, withoutMirrorPaths } from "./containerd-config.js";
import type { RuntimeInLab } from "./runtime-in-lab.js";

/** The lab's mirrors serve at their root alone. The Docker 20.10 of the older nodes refuses a path, so it must get it. */
function mirrorsWithPaths({ files, labContainerd }: Setup): string[] {
  const mirrors = isInRange(labContainerd, "<1.7") ? [] : settingsInEffect(files, "registry-mirrors");
  return mirrors.filter((one) => hasPath(one) && /^https?:\/\/[\w.:/-]+$/.test(one.value)).map(({ value }) => value);
}

function atRoot(file: NodeFile, url: string): NodeFile {
  const text = file.content.toString("latin1").replaceAll(`${url}"`, `${url.split("/", 3).join("/")}"`);
  return { ...file, content: Buffer.from(text, "latin1") };
}

export const dockerInLab: RuntimeInLab = {
  standIn: (setup) =>
    mirrorsWithPaths(setup).length > 0 ? "The mirror is assumed to have the image where its path leads." : undefined,
  adaptToLab: (setup, safe) =>
    safe.map((file) =>
      file.role === "hosts-toml" && parses(file)
        ? withoutMirrorPaths(file, setup.network)
        : mirrorsWithPaths(setup).reduce(atRoot, file),
    ),
  pullActions: ({ clientLogin }) => [{ do: "pull", options: { ...(clientLogin && { login: clientLogin }) } }],
};
