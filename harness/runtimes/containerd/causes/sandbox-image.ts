import { formatReference } from "../../../formats/image-reference.js";
import { registrySettings } from "../config.js";
import { blame } from "../../../repro/diagnose/blame.js";
import { configVersion, mainConfig, setImageSetting } from "../config-edits.js";
import type { CauseCheck } from "../../../repro/diagnose/analysis.js";

export const sandboxImage: CauseCheck = ({ setup, image, wentDirect, proxy, lost }) => {
  const [registry] = setup.network.internal;
  const configured = registrySettings(setup.files).sandboxImage;
  const isDefault = setup.client === "cri" && !configured && /(^|\/)pause$/.test(image.repository);
  if (!(setup.client === "sandbox" || isDefault) || !registry || !wentDirect || proxy || lost.length > 0)
    return undefined;
  const file = setup.files.find(({ path }) => path === configured?.file) ?? mainConfig(setup);
  const inside = JSON.stringify(formatReference({ ...image, registry }));
  const mended =
    configVersion(mainConfig(setup)).version >= 3
      ? setImageSetting(setup, ["pinned_images", "sandbox"], inside)
      : setImageSetting(setup, ["sandbox_image"], inside);
  return blame(
    "sandbox-image",
    file && { file, line: configured?.line },
    `The sandbox image is ${configured ? "set to come" : "left at its default, so it comes"} from ${image.registry}, which the node cannot reach. A registry for workloads does not change it.`,
    mended && { ...mended, client: "sandbox" },
    `Copy the sandbox image to ${registry}, if it is not there yet.`,
  );
};
