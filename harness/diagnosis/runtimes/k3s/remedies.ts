import type { RuntimeDiagnosis } from "../../analysis/analysis.js";
import { withLineEdited } from "../../edit/files.js";
import type { Remedy } from "../../findings.js";
import type { Setup } from "../../setup.js";
import { isCommand } from "../containerd/hosts.js";
import * as containerd from "../containerd/remedies.js";
import { ContainerdView } from "../own-containerd/view.js";
import { endpointsFor } from "./endpoints.js";
import { fixedTemplate } from "./layout.js";
import { addConfig, addEndpoint, registriesFile } from "./registries-edits.js";

const onEveryNode = "Make the same change on every node: each reads its own registries.yaml.";

export function inRegistries(setup: Setup | undefined, ...caveats: string[]): Remedy | undefined {
  return setup && { setup, caveats: [...caveats, onEveryNode] };
}

export const remedies: RuntimeDiagnosis["remedies"] = {
  useMirror(analysis, url) {
    const { setup, image } = analysis;
    const source = fixedTemplate(setup);
    if (source && setup.client !== "unit")
      return new ContainerdView(analysis, source).remedy((seen) => containerd.useMirror(seen, url));
    const mended = addEndpoint(setup, image.registry, url);
    if (!isCommand(setup)) return inRegistries(mended);
    return inRegistries(mended && { ...mended, client: "cri", clientArgs: [] });
  },

  allowPlainHttp(analysis, registry) {
    const { setup, image } = analysis;
    if (isCommand(setup)) return containerd.allowPlainHttp(analysis, registry);
    const line = endpointsFor(setup, image.registry).find(({ origin }) => origin === `https://${registry}`)?.line;
    const file = registriesFile(setup);
    if (!file || line === undefined) return remedies.useMirror(analysis, `http://${registry}`);
    const plain = (text: string): string =>
      text.replace(`https://${registry}`, registry).replace(registry, `http://${registry}`);
    return inRegistries(withLineEdited(setup, file, line, plain));
  },

  giveLogin(analysis, registry, login) {
    const { setup } = analysis;
    if (isCommand(setup) || fixedTemplate(setup)) return containerd.giveLogin(analysis, registry, login);
    const mended = addConfig(setup, [registry, "auth"], { username: login.user, password: login.password });
    return inRegistries(mended);
  },
};
