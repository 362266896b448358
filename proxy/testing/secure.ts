import { once } from "node:events";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { Socket } from "node:net";
import { connect } from "node:tls";
import { ProxyAgent, request } from "undici";
import { onTestFinished } from "vitest";
import { createAuthority, issueCertificate } from "../certificate-authority.js";
import type { ProxyConfig, RunningProxy } from "../index.js";
import { listen } from "./loopback.js";

export const originAuthority = await createAuthority("Origins");
export const proxyAuthority = await createAuthority("Proxy");
export const open: ProxyConfig = { rules: [], otherwise: "allow" };
export const intercepting: ProxyConfig = {
  ...open,
  intercept: { authority: proxyAuthority, except: [] },
  trust: [originAuthority.cert],
};

export async function httpsOrigin(onRequest: RequestListener): Promise<number> {
  return listen(createServer(await issueCertificate(originAuthority, "origin.test"), onRequest));
}

export function basic(login: string): string {
  return `Basic ${Buffer.from(login).toString("base64")}`;
}

/** Makes requests through the proxy, trusting only `ca` for origins. */
export function clientOf(proxy: RunningProxy, { ca = proxyAuthority.cert, scheme = "http", token = undefined } = {}) {
  const dispatcher = new ProxyAgent({
    uri: `${scheme}://127.0.0.1:${proxy.port}`,
    proxyTunnel: false,
    token,
    requestTls: { ca },
    proxyTls: { ca: proxyAuthority.cert, servername: "proxy.test" },
  });
  onTestFinished(() => dispatcher.destroy());
  return async (url: string, options = {}) => {
    const { statusCode, headers, body } = await request(url, { dispatcher, ...options });
    return { status: statusCode, headers, body: await body.text() };
  };
}

export async function startTls(socket: Socket, ca = proxyAuthority.cert): Promise<Socket> {
  const secure = connect({ socket, ca, servername: "origin.test" });
  await once(secure, "secureConnect");
  return secure;
}
