export { noProxyMatches, proxyFor } from "./go-proxy.js";
export { unitFiles } from "./load-order.js";
export { loginEnvironment } from "./login-environment.js";
export { registrySettings } from "./registry-settings.js";
export { unitEnvironment } from "./unit-environment.js";
