import type { RuntimeDiagnosis } from "../../analysis/analysis.js";
import { logInWithClient } from "../../causes/registry-state.js";
import { nearestSetting } from "../../match/index.js";
import { configRefused } from "./causes/config-refused.js";
import { hostsNeedOtherStore } from "./causes/hosts-unread.js";
import { proxyCauses } from "./causes/proxy-settings.js";
import { proxySettings, variableInEffect } from "./proxies.js";
import { addToList } from "./settings.js";
import { dockerMatching } from "./spellings.js";

export const dockerDiagnosis: RuntimeDiagnosis = {
  fetcher: () => "daemon",
  fallsBackOnHttpProxy: "<20.10.8",
  variableInEffect,
  proxySettings,
  causes: { startUp: [configRefused], routing: [nearestSetting(dockerMatching), ...proxyCauses, hostsNeedOtherStore] },
  remedies: {
    allowPlainHttp: ({ setup }, registry) => ({ setup: addToList(setup, "insecure-registries", registry) }),
    // dockerd has mirrors for Docker Hub alone.
    useMirror: ({ setup, image }, url) =>
      image.registry === "docker.io" ? { setup: addToList(setup, "registry-mirrors", url) } : undefined,
    giveLogin: logInWithClient,
  },
};
