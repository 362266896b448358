import { isIPv6 } from "node:net";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { parseRegistry } from "../formats/image-reference.js";
import type { Upstream, WebSite } from "../services/protocol.js";
import type { UnstartedContainer } from "../testcontainers/types.js";
import { startServer } from "./containers.js";
import { hostNamed, placeInside } from "./hosts.js";
import type { LabState } from "./lab-state.js";
import { originOf } from "./registries.js";
import { sendSiteFiles, type SiteFiles } from "./site-files.js";

/** What holds for a site whatever serves it. */
export interface SiteHostOptions {
  /** With `none` it speaks only plain HTTP. */
  tls?: "trusted" | "none";
  /** It stands inside the firewall, so nodes reach it directly. */
  internal?: boolean;
  /** Maps a path to another path or a URL, to which the site redirects with a 302. A target host needs its own site. */
  redirects?: Record<string, string>;
}

export interface SiteOptions extends SiteHostOptions {
  /** A local folder, or contents by path, copied at the call. The site serves ranges, and a folder's `index.html`. */
  files?: SiteFiles;
  /** The one of its files that is served for any path that has none, as a single-page web interface does. */
  fallback?: string;
  /** Also serves an index of its `.deb` files, for the source `deb [trusted=yes] URL ./`. */
  apt?: boolean;
  /**
   * In place of `files`: a testcontainers `GenericContainer` or module that answers the site's requests. They reach it
   * with `X-Forwarded-Proto` added and hop-by-hop headers removed. The site responds with 502 if it cannot reach the
   * container. WebSockets are not supported.
   */
  container?: UnstartedContainer;
  /** Where that container listens for plain HTTP. */
  port?: number;
}

export interface LabSite {
  /** Such as `https://downloads.corp.test`. */
  url: string;
}

export interface ContainerSite<Started = unknown> extends LabSite {
  /** What the container's own `start()` returned. Nodes reach the site's port only at `url`. */
  started: Started;
}

/** Spells both sides as a client would, so that paths compare and locations fit in a header. */
function parseRedirects(redirects: Record<string, string>): Record<string, string> {
  const base = "https://site";
  const pairs = Object.entries(redirects).map(([from, to]) => {
    const path = URL.parse(`${base}/${from.replace(/^\//, "")}`);
    const isPath = /^\/(?!\/)/.test(to);
    const location = URL.parse(isPath ? base + to : to);
    if (!path || path.search || !location || !/^https?:$/.test(location.protocol)) {
      throw new UsageError(
        `A site cannot redirect "${from}" to "${to}". Redirect a path with no query to /another/path or to an HTTP URL.`,
      );
    }
    return [path.pathname, location.href.slice(isPath ? base.length : 0)] as const;
  });
  return Object.fromEntries(pairs);
}

/** The name and the options are checked before the source is made. */
export async function openSite(
  state: LabState,
  name: string,
  options: SiteHostOptions & Pick<SiteOptions, "fallback">,
  makeSource: () => Promise<WebSite["source"]>,
): Promise<LabSite> {
  const isSecure = requireOneOf("tls", options.tls ?? "trusted", ["trusted", "none"]) === "trusted";
  const redirects = parseRedirects(options.redirects ?? {});
  const [secure, plain] = [parseRegistry(name, 443), parseRegistry(name, 80)];
  // Only in an image's name does docker.io stand for Docker Hub's registry.
  const host = hostNamed(state, isIPv6(secure.host) ? secure.host : name.toLowerCase().replace(/:\d+$/, ""));
  const fallback = options.fallback && encodeURI(options.fallback.replace(/^\/?/, "/"));
  const site = { name: host.name, address: host.address, redirects, fallback, source: await makeSource() };
  const https = { ...site, port: secure.port, authority: state.shared.authority };
  const http = { ...site, port: plain.port };
  if (options.internal) placeInside(state, host.name);
  await state.services.askRegistry(async (registry) => {
    // A name with a port has only that one to listen on.
    if (http.port === https.port) return registry.openWebSite(state.id, isSecure ? https : http);
    await Promise.all([
      registry.openWebSite(state.id, http),
      isSecure ? registry.openWebSite(state.id, https) : registry.closeWebSite(state.id, https),
    ]);
  });
  return { url: originOf(isSecure ? https : http) };
}

function requirePort(port: number | undefined): asserts port is number {
  if (port !== undefined && Number.isInteger(port) && port >= 1 && port <= 65535) return;
  throw new UsageError('"port" of lab.site() is where the server listens for plain HTTP: a number from 1 to 65535.');
}

/** Puts a plain HTTP server of the lab behind the name. From now on the firewall lets only the front end reach that port. */
export function openUpstreamSite(
  state: LabState,
  name: string,
  upstream: Upstream,
  options: SiteHostOptions = {},
): Promise<LabSite> {
  return openSite(state, name, options, async () => {
    requirePort(upstream.port);
    (state.network.upstreams ??= []).push(upstream);
    state.services.networkChanged();
    return { upstream };
  });
}

export async function defineSite(
  state: LabState,
  name: string,
  options: SiteOptions,
): Promise<LabSite | ContainerSite> {
  requireKnownOptions("lab.site()", options, [
    "files",
    "fallback",
    "apt",
    "container",
    "port",
    "redirects",
    "tls",
    "internal",
  ]);
  const { files = {}, apt = false, container, port } = options;
  if (container !== undefined || port !== undefined) {
    if (!container || options.files || options.fallback || apt) {
      throw new UsageError('lab.site() takes either "container" and "port", or "files", "fallback" and "apt".');
    }
    requirePort(port);
    const { upstream, started } = await startServer(state, container, port);
    return { ...(await openUpstreamSite(state, name, upstream, options)), started };
  }
  return openSite(state, name, options, async () => ({ folder: await sendSiteFiles(state, files, apt) }));
}
