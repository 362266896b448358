import { type Action, writeLines } from "../actions.js";
import { cntlmUrl, type Setup } from "../../diagnosis/setup.js";

const configPath = "/etc/cntlm.conf";

/** The lab's proxy takes any login that comes by NTLM, so this one is made up. */
export function cntlmActions({ network: { proxy } }: Setup): Action[] {
  const lines = [
    "Username svc",
    "Domain CORP",
    "Password made-up",
    "Auth NTLM",
    `Proxy ${proxy.host}:${proxy.port}`,
    `Listen ${new URL(cntlmUrl).host}`,
  ];
  return [writeLines(configPath, ...lines), { do: "run", command: ["cntlm", "-c", configPath] }];
}
