import type Docker from "dockerode";
import type { PackageSource } from "./package-source.js";
import { hostProxyVariables } from "./settings.js";

const desktopHost = "host.docker.internal";
const loopbackHost = /^(\w+:\/\/(?:[^/]*@)?)(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])(?=(?::\d+)?(?:\/|$))/i;

/** The build arguments that take apt to the proxy and the mirror. images/install-packages says why one is FTP_PROXY. */
export async function networkArguments(
  docker: Pick<Docker, "info">,
  { mirror = "", checksDates }: PackageSource,
  env = process.env,
): Promise<Record<string, string>> {
  // Under Docker Desktop, a build's loopback is the virtual machine's, and the user's own has a name.
  const { OperatingSystem } = (await docker.info()) as { OperatingSystem?: string };
  const onDesktop = OperatingSystem?.startsWith("Docker Desktop");
  const fromBuild = (url: string): string => (onDesktop ? url.replace(loopbackHost, `$1${desktopHost}`) : url);

  const variables = Object.entries(hostProxyVariables(env)).map(([name, value]) => [name, fromBuild(value)] as const);
  const proxy = Object.fromEntries(variables);
  // The proxy would not know that name.
  if (fromBuild(mirror) !== mirror) proxy.no_proxy = [proxy.no_proxy, desktopHost].filter(Boolean).join(",");
  return { ...proxy, FTP_PROXY: `${checksDates} ${fromBuild(mirror)}` };
}
