import { chromium } from "playwright-core";
import { findBrowser } from "../../harness/host/browser.js";

/** Real Chromium, kept from looking up or dialling anything by itself. */
export function launchBrowser() {
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
  ];
  return chromium.launch({ executablePath: findBrowser(), args });
}
