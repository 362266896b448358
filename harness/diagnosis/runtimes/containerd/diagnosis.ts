import type { RuntimeDiagnosis } from "../../analysis/analysis.js";
import { configRefused, refusedByVersion } from "./causes/config-refused.js";
import { criDisabled } from "./causes/cri-disabled.js";
import { ctrEnvironment } from "./causes/ctr-environment.js";
import { sandboxImage } from "./causes/sandbox-image.js";
import { sandboxLogin } from "./causes/sandbox-login.js";
import { settingIgnored, skipVerifyForHttp } from "./causes/setting-unread.js";
import { mirrorPath, webSiteAddress } from "./causes/wrong-address.js";
import { allowPlainHttp, giveLogin, useMirror } from "./remedies.js";

export const containerdDiagnosis: RuntimeDiagnosis = {
  fetcher({ client, clientArgs }, versionIs) {
    // From 2.0 ctr hands its pull to the daemon, unless it is told not to.
    const isLocal = versionIs("<2") || clientArgs.some((flag) => /^--local(=true)?$/.test(flag));
    return client === "nerdctl" || (client === "ctr" && isLocal) ? "client" : "daemon";
  },
  fallsBackOnHttpProxy: "<1.5",
  causes: {
    startUp: [criDisabled, configRefused],
    routing: [
      skipVerifyForHttp,
      settingIgnored,
      mirrorPath,
      webSiteAddress,
      sandboxLogin,
      sandboxImage,
      ctrEnvironment,
    ],
  },
  refusedByVersion,
  remedies: { allowPlainHttp, useMirror, giveLogin },
};
