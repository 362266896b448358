import { formatReference, parseReference } from "../../../../formats/image-reference.js";
import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { configVersion, criSettings, mainConfig, setImageSetting } from "../config-edits.js";
import { isSandboxKey, sandboxKeyOf } from "../config.js";

export const sandboxImage: CauseCheck = (analysis) => {
  const { setup, image, wentDirect, proxy, lost } = analysis;
  const settings = criSettings(analysis).filter(({ key }) => isSandboxKey(key));
  const config = mainConfig(setup);
  const key = sandboxKeyOf(configVersion(config).version);
  const configured = settings.findLast((one) => one.isRead && one.key.join() === key.join());
  const isDefault = setup.client === "cri" && !configured && /(^|\/)pause$/.test(image.repository);
  if (!(setup.client === "sandbox" || isDefault) || !wentDirect || proxy || lost.length > 0) return undefined;

  const isElsewhere = (name: string | undefined): name is string =>
    name !== undefined && !name.startsWith(`${image.registry}/`) && /^[\w.:-]+\/[\w./:@-]+$/.test(name);
  const ignored = configured ? undefined : settings.findLast(({ texts }) => isElsewhere(texts[0]));
  const registry = [setup.cluster?.registry, ...setup.network.internal].find((one) => one && one !== image.registry);
  const named = [ignored?.texts[0], setup.cluster?.sandboxImage].find(isElsewhere);
  const inside = named ?? (registry && formatReference({ ...image, registry }));
  if (!inside) return undefined;
  const mended = setImageSetting(setup, key, JSON.stringify(inside));
  const how = configured ? "set to come" : "left at its default, so it comes";
  const why = ignored
    ? "This setting is in a table, or has a name, that does not exist in this file's config version."
    : "containerd chooses it by itself: neither kubeadm's settings nor a registry for workloads change it.";
  const home = parseReference(inside).registry;
  const internal = [...new Set([...setup.network.internal, home])];
  return blame(
    "sandbox-image",
    configured ?? ignored ?? (config && { file: config }),
    `The pause (sandbox) image is ${how} from ${image.registry}, which the node cannot reach. ${why}`,
    mended && { ...mended, client: "sandbox", image: inside, network: { ...setup.network, internal } },
    `Copy the pause image to ${inside}, if it is not there yet.`,
  );
};
