import { certificateFlaws, tlsModes, type TlsMode } from "../evidence/network-terms.js";
import { randomBytes } from "node:crypto";
import { formatEndpoint } from "../../proxy/address.js";
import type { KeyPair } from "../../proxy/certificate-authority.js";
import { newAuthority, newClientCertificate } from "../../proxy/certificates.js";
import { requireKnownOptions, requireOneOf, UsageError } from "../support/errors.js";
import { admitLogin } from "../node/logins.js";
import type { Listener, Site } from "../services/protocol.js";
import type { LabState } from "./lab-state.js";
import { hostNamed, placeInside } from "./hosts.js";
import { hostOf, parseRegistry, type ImageReference } from "../formats/image-reference.js";
import type { Login } from "../../proxy/logins.js";

export interface RegistryOptions {
  /**
   * The default is `trusted`. With `none` the registry speaks plain HTTP, on port 80 unless its name has one. A node
   * shares the host's clock, so `not-yet-valid` stands in for a clock that is behind.
   */
  tls?: TlsMode;
  /** It stands inside the firewall, so nodes reach it directly. */
  internal?: boolean;
  /** It wants this login: by Basic, or at its token service if it has one. */
  login?: Login;
  /**
   * The registry requires the certificate that the call returns in `client`. That certificate lasts through later
   * calls, and its key is masked in all output. An intercepting proxy has no certificate to show, and responds with
   * 502. The firewall does not decrypt connections to such a registry.
   */
  clientCertificate?: boolean;
  /** It wants a bearer token from this host, which may be itself. With no `login`, anyone gets one. */
  tokenHost?: string;
  /** The hosts to which it redirects these requests. */
  redirect?: { blobs?: string; manifests?: string };
  /** It serves the images of that registry, in place of its own. */
  mirrorOf?: string;
  /** Its host is there, and refuses connections to its port. Its images are kept for when it is up. */
  down?: boolean;
}

export interface Registry {
  /** Such as `https://mirror.corp.test:5000`. */
  url: string;
  address: string;
  /** The CA that signed its certificate, in PEM. */
  ca: string;
  /** With `clientCertificate`: the certificate that it accepts, and its key, in PEM. */
  client?: KeyPair;
}

interface ClientPass {
  /** The CA that signed it, in PEM. */
  ca: string;
  client: KeyPair;
}

export function originOf({ name, port, authority }: Listener): string {
  return new URL(`${authority ? "https" : "http"}://${formatEndpoint({ host: name, port })}`).origin;
}

type SiteAddress = Pick<ImageReference, "host" | "port">;

function keyOf({ host, port }: SiteAddress): string {
  return `${host}:${port}`;
}

function checkClientCertificate({ clientCertificate = false, tls }: RegistryOptions): void {
  if (typeof clientCertificate !== "boolean") {
    throw new UsageError(
      '"clientCertificate" of lab.registry() must be true or false. The call makes the certificate, and returns it as "client".',
    );
  }
  if (clientCertificate && tls === "none")
    throw new UsageError('"clientCertificate" needs TLS, so it cannot be combined with tls: "none". Leave one out.');
}

/** The sites of one lab's internet, by the name that a reference gives them. */
export class Registries {
  private readonly sites = new Map<string, Promise<Site>>();
  /** They outlast a site, so that what a node was given still holds after the registry is set up anew. */
  private readonly clientPasses = new Map<string, Promise<ClientPass>>();

  constructor(private readonly state: LabState) {}

  /** The site as it was last set up, or else a plain public one. */
  site(endpoint: SiteAddress): Promise<Site> {
    return this.sites.get(keyOf(endpoint)) ?? this.open(endpoint, endpoint.port, {});
  }

  async define(name: string, options: RegistryOptions): Promise<Registry> {
    requireKnownOptions("lab.registry()", options, [
      "tls",
      "internal",
      "login",
      "clientCertificate",
      "tokenHost",
      "redirect",
      "mirrorOf",
      "down",
    ]);
    requireKnownOptions('"redirect" of lab.registry()', options.redirect ?? {}, ["blobs", "manifests"]);
    checkClientCertificate(options);
    // With no port in its name, a plain registry listens on 80, though references to it still stand for 443.
    const listensOn = parseRegistry(name, options.tls === "none" ? 80 : 443).port;
    const endpoint = parseRegistry(name);
    const site = await this.open(endpoint, listensOn, options);
    const registry: Registry = { url: originOf(site), address: site.address, ca: site.authority?.cert ?? "" };
    if (site.clientCa) registry.client = { ...(await this.clientPass(endpoint)).client };
    return registry;
  }

  private clientPass(endpoint: SiteAddress): Promise<ClientPass> {
    const issue = async (): Promise<ClientPass> => {
      const authority = await newAuthority(`Client CA of ${keyOf(endpoint)}`.slice(0, 64));
      const client = await newClientCertificate(authority, "client");
      this.state.redactor.learnFrom(client.key);
      return { ca: authority.cert, client };
    };
    const pass = this.clientPasses.get(keyOf(endpoint)) ?? issue();
    this.clientPasses.set(keyOf(endpoint), pass);
    return pass;
  }

  private open(endpoint: SiteAddress, port: number, options: RegistryOptions): Promise<Site> {
    const replaced = this.sites.get(keyOf(endpoint));
    const opened = this.describe(endpoint, port, options).then(async (site) => {
      const before = await replaced?.catch(() => undefined);
      await this.state.services.askRegistry((registry) =>
        options.down ? registry.closeSite(this.state.id, before ?? site) : registry.openSite(this.state.id, site),
      );
      return site;
    });
    this.sites.set(keyOf(endpoint), opened);
    return opened;
  }

  private async describe(endpoint: SiteAddress, port: number, options: RegistryOptions): Promise<Site> {
    const { internal, login, tokenHost, redirect = {}, mirrorOf } = options;
    const tls = requireOneOf("tls", options.tls ?? "trusted", tlsModes);
    const host = hostNamed(this.state, endpoint.host);
    if (internal) placeInside(this.state, host.name);
    const site: Site = {
      name: host.name,
      address: host.address,
      port,
      authority: tls === "none" ? undefined : this.state.shared.authority,
      flaw: certificateFlaws.find((flaw) => flaw === tls),
      contentOf: mirrorOf === undefined ? host.address : hostNamed(this.state, hostOf(mirrorOf)).address,
      login,
    };
    if (tls === "private-ca") site.authority = await newAuthority(`Private CA of ${host.name}`.slice(0, 64));
    if (options.clientCertificate) site.clientCa = (await this.clientPass(endpoint)).ca;
    if (login) admitLogin(login, this.state.redactor);

    const urlFor = async (name: string): Promise<string> => {
      const other = parseRegistry(name);
      return originOf(keyOf(other) === keyOf(endpoint) ? site : await this.site(other));
    };
    if (tokenHost !== undefined) {
      site.token = { serviceUrl: await urlFor(tokenHost), value: randomBytes(18).toString("base64url") };
      this.state.redactor.add(site.token.value);
    }
    site.redirect = {
      blobs: redirect.blobs && (await urlFor(redirect.blobs)),
      manifests: redirect.manifests && (await urlFor(redirect.manifests)),
    };
    return site;
  }
}
