import { formatReference } from "../../../formats/image-reference.js";
import { replaceSpan } from "../../../formats/toml.js";
import type { CauseCheck, RuntimeDiagnosis } from "../../analysis/analysis.js";
import { blame } from "../../analysis/blame.js";
import { wrongProcess } from "../../causes/wrong-process.js";
import { addFile, replaceFile } from "../../edit/files.js";
import { nearestSetting } from "../../match/index.js";
import type { Spelling } from "../../match/spelling.js";
import { configRefused } from "../podman/causes/config-refused.js";
import { policyRejects } from "../podman/causes/policy.js";
import { lacksProxy, proxyAmong } from "../podman/causes/proxy-elsewhere.js";
import { registriesCauses } from "../podman/causes/registries.js";
import { listedVariables } from "../podman/engine-variables.js";
import { proxySettings } from "../podman/diagnosis.js";
import { remedies } from "../podman/remedies.js";
import { insecureCodes, sharedMatching, sharedSpellings } from "../podman/spellings.js";
import { imageSetting, policyFile } from "./config.js";
import { configPath, crioFolder } from "./places.js";

const inContainersConf: CauseCheck = (analysis) => {
  const listed = proxyAmong(listedVariables(analysis.setup.files));
  const remedy = listed && wrongProcess(analysis)?.remedy;
  if (!listed || !remedy) return undefined;
  const explanation = `${listed.name} is set in podman's own config, from which CRI-O takes no variables.`;
  return { ...blame("containers-conf-not-read", listed, explanation), remedy };
};

export const spellings: Spelling[] = [
  ...sharedSpellings,
  {
    wants: ["plain-http", "skip-verify"],
    files: [configPath, `${configPath}.d/*`],
    role: "crio-config",
    path: ["crio", "image", "insecure_registries"],
    value: "<host>",
    codes: insecureCodes,
  },
];

const pauseImage: CauseCheck = (analysis) => {
  const { setup, image, wentDirect } = analysis;
  const registry = setup.cluster?.registry ?? setup.network.internal[0];
  const hasNoProxy = lacksProxy(analysis) && setup.network.proxy.basis === "placeholder";
  if (setup.client !== "sandbox" || !registry || registry === image.registry || !wentDirect || !hasNoProxy)
    return undefined;
  const [configured] = imageSetting(setup.files, "pause_image");
  const inside = formatReference({ ...image, registry });
  const mended = configured
    ? replaceFile(setup, configured.file, replaceSpan(configured.file, configured, JSON.stringify(inside)))
    : addFile(setup, `${configPath}.d/99-pause-image.conf`, "crio-config", [
        "[crio.image]",
        `pause_image = ${JSON.stringify(inside)}`,
      ]);
  return blame(
    "sandbox-image",
    configured,
    `pause_image is ${configured ? "set to come" : "left at its default, so it comes"} from ${image.registry}, which the node cannot reach. A registry for workloads does not change it.`,
    { ...mended, image: inside },
    `Copy the pause image to ${inside}, if it is not there yet.`,
  );
};

/** Both settings are those of ImageConfig in CRI-O's pkg/config/config.go. */
const pauseLogin: CauseCheck = ({ setup, image: { registry }, failure }) => {
  if (setup.client !== "sandbox" || failure !== "registry-unauthorized" || setup.clientLogin) return undefined;
  const [authFile] = [
    ...imageSetting(setup.files, "pause_image_auth_file"),
    ...imageSetting(setup.files, "global_auth_file"),
  ];
  if (authFile) {
    const explanation = `CRI-O takes the pause (sandbox) image's credentials from ${authFile.text}, which pullrig does not read. If ${registry} refuses the pull, that file has none for it, or they are wrong or have expired.`;
    return blame("registry-login-refused", authFile, explanation);
  }
  const clientLogin = setup.network.registries?.[registry]?.login;
  const path = `${crioFolder}/pause-auth.json`;
  const lines = ["[crio.image]", `pause_image_auth_file = ${JSON.stringify(path)}`];
  return blame(
    "sandbox-login",
    imageSetting(setup.files, "pause_image")[0],
    `${registry} requires credentials. CRI-O pulls the pause (sandbox) image by itself, with those of pause_image_auth_file or global_auth_file, and neither is set.`,
    clientLogin && { ...addFile(setup, `${configPath}.d/99-pause-login.conf`, "crio-config", lines), clientLogin },
    `Save credentials for ${registry} in ${path}, as podman login --authfile ${path} ${registry} does. If they expire, as a cloud registry's do, that file must be renewed.`,
  );
};

export const crioDiagnosis: RuntimeDiagnosis = {
  fetcher: () => "daemon",

  proxySettings,
  causes: {
    startUp: [configRefused],
    routing: [
      ...registriesCauses,
      nearestSetting({ ...sharedMatching, spellings }),
      (analysis) => policyRejects(analysis, policyFile),
      pauseImage,
      pauseLogin,
      inContainersConf,
    ],
  },
  remedies,
};
