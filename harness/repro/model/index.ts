export { noProxyMatches, proxyFor, type ProxyChoice } from "./go-proxy.js";
export type { ProxyUrl } from "./go-url.js";
export { unitFiles } from "./load-order.js";
export { loginEnvironment } from "./login-environment.js";
export { registrySettings, type Mirror, type RegistrySettings } from "./registry-settings.js";
export { unitEnvironment, type Placed, type UnitEnvironment } from "./unit-environment.js";
