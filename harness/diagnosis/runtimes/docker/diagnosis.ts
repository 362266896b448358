import type { RuntimeDiagnosis } from "../../analysis/analysis.js";
import { certificateMisplaced } from "./causes/certificate-misplaced.js";
import { configRefused } from "./causes/config-refused.js";
import { hostsUnread } from "./causes/hosts-unread.js";
import { proxyMisplaced } from "./causes/proxy-misplaced.js";
import { registryNotListed } from "./causes/registry-not-listed.js";
import { proxySettings, variableInEffect } from "./proxies.js";
import { addToList } from "./settings.js";

export const dockerDiagnosis: RuntimeDiagnosis = {
  fetcher: () => "daemon",
  // The Go of Docker before 20.10.8 falls back on HTTP_PROXY.
  httpsProxyVariables: (versionIs) => (versionIs("<20.10.8") ? ["HTTPS_PROXY", "HTTP_PROXY"] : ["HTTPS_PROXY"]),
  variableInEffect,
  proxySettings,
  causes: { startUp: [configRefused], routing: [certificateMisplaced, registryNotListed, proxyMisplaced, hostsUnread] },
  remedies: {
    allowPlainHttp: ({ setup }, registry) => ({
      setup: addToList(setup, "insecure-registries", registry),
    }),
    // dockerd has mirrors for Docker Hub alone.
    useMirror: ({ setup, image }, url) =>
      image.registry === "docker.io" ? { setup: addToList(setup, "registry-mirrors", url) } : undefined,
    giveLogin: ({ setup }, _registry, clientLogin) => ({
      setup: { ...setup, clientLogin },
    }),
  },
};
