// The pause image's registry wants a login, which no pull secret can give it.
import type { CauseCheck } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { isExact, matchesFor } from "../../../match/matches.js";
import { challenger } from "../../../match/needs.js";
import { criSettings } from "../config-edits.js";
import { rootsRead } from "../hosts.js";
import { giveWantedLogin } from "../remedies.js";
import { spellings } from "../spellings.js";
import { versionsWith } from "../versions-with.js";
import { settingIgnored } from "./setting-unread.js";

export const sandboxLogin: CauseCheck = (analysis) => {
  const { setup, failure, versionIs } = analysis;
  if (failure !== "registry-unauthorized" || setup.clientLogin || setup.client !== "sandbox") return undefined;
  const host = challenger(analysis);
  const logins = matchesFor({ want: "login", host }, { spellings }, analysis);
  if (logins.length > 0 && settingIgnored(analysis)) return undefined;
  const meant = logins.findLast(isExact);
  if (meant && !(versionIs(versionsWith.pauseLoginLost) && rootsRead(analysis).length > 0)) {
    const explanation = `containerd sends these credentials for the pause (sandbox) image. If ${host} refuses them, they are wrong, have expired or give no access to this repository.`;
    return blame("registry-login-refused", meant, explanation);
  }

  const place = meant ?? criSettings(analysis).findLast(({ texts }) => texts[0] === setup.image);
  const explanation = meant
    ? "When config_path is set, containerd 2.0.0 does not use these credentials for the pause (sandbox) image."
    : `${host} requires credentials. containerd pulls the pause (sandbox) image by itself, without the kubelet's pull secrets or credential providers.`;
  return { ...blame("sandbox-login", place, explanation), remedy: giveWantedLogin(analysis, host) };
};
