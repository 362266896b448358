import { needsReading } from "../../proxy/request-filter.js";
import { UsageError } from "../support/errors.js";
import type { ProxyEntry } from "../services/protocol.js";

/** The first thing asked of it that only pullrig's own proxy can do. */
function ownFeatureOf({ config, parent }: ProxyEntry): string | undefined {
  const refusal = [config, ...config.rules].find((one) => one.refusal && one.refusal !== "403")?.refusal;
  if (refusal) return `a refusal by ${refusal}`;
  if (config.rules.some(needsReading)) return "a rule on the method or path";
  if (config.tls) return "useTls()";
  if (config.intercept) return "intercept()";
  if (config.faults?.length) return "a fault";
  return parent && "a parent";
}

function beyondMicrosocks({ config: { logins = [] }, windowsSchemes }: ProxyEntry): string | undefined {
  if (windowsSchemes) return "an NTLM or Negotiate login";
  if (logins.length > 1) return "a second login";
  const fits = (text: string): boolean => text !== "" && !text.includes("\0") && Buffer.byteLength(text) <= 255;
  return logins.every(({ user, password }) => fits(user) && fits(password))
    ? undefined
    : "a user or password that is empty, holds a NUL or is over 255 bytes";
}

/** Refuses a mix of settings that no one program can serve. */
export function requireOneProgram(entry: ProxyEntry): void {
  if (!entry.socks && !entry.windowsSchemes) return;
  const feature = ownFeatureOf(entry) ?? (entry.socks ? beyondMicrosocks(entry) : undefined);
  if (!feature) return;
  const program = entry.socks ? "A SOCKS proxy is microsocks" : "A proxy with an NTLM or Negotiate login is Squid";
  throw new UsageError(`${program}, and the lab cannot combine that with ${feature}. Leave one of the two out.`);
}
