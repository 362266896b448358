// What of the runtime's unit, its command and its variables stays out of the lab, and which of that is harmless.
import { serviceCommand } from "../../formats/systemd/command.js";
import { sinceReset, unitFiles } from "../../formats/systemd/load-order.js";
import { readDirectives } from "../../formats/systemd/unit-file.js";
import type { NodeFile, Setting } from "../customer.js";
import type { Setup } from "../setup.js";
import { isProxyName } from "./proxy-names.js";
import { copyInLab, HarmlessList, type LeftOut } from "./settings.js";

const off = "no|false|off|0";
/** The commands of stock units, also as `collect` masks their arguments. */
const stockCommand = String.raw`[-+!@]*(\S*/)?(modprobe|mkdir|rm|sleep|podman)(\s.*)?|.*(nm-cloud-setup|xx-xxxxx-xxxxx)\..*|\S*/docker-setup-runtimes\.sh|\S*iptables\s-[Px]\s(FORWARD\sACCEPT|x{7}\sx{6})`;

/** From systemd.unit(5), systemd.service(5), systemd.exec(5) and systemd.resource-control(5). */
const harmlessDirectives = new HarmlessList({
  Install: "*",
  Unit: `Description Documentation After Before Wants Requires Requisite BindsTo PartOf Upholds Conflicts OnFailure
    OnSuccess *MountsFor DefaultDependencies StartLimit* SourcePath *Action Job* RefuseManual* StopWhenUnneeded`,
  Service: `Type Restart* StartLimit* Timeout* Watchdog* Kill* *KillSignal SendSIG* Delegate* NotifyAccess PIDFile
    RemainAfterExit SuccessExitStatus Sockets ExecReload ExecStop* ExecStartPre=${stockCommand}
    ExecStartPost=${stockCommand} ExecCondition=${stockCommand} EnvironmentFile=-.*|[^/].* User=root|0 Group
    WorkingDirectory RuntimeDirectory* StateDirectory* Logs* Standard* Syslog* Log* UMask Nice OOM* ManagedOOM* Slice
    CPU* AllowedCPUs IOWeight IOScheduling* Memory* Tasks* *Accounting LimitFSIZE=infinity Limit* MountFlags=shared
    PrivateTmp ProtectHostname ProtectClock Private*=${off} Protect*=${off} ProtectProc ProcSubset=all
    NoNewPrivileges=${off} IPAddressAllow`,
});

/** The variables that Go, the C library or a runtime reads, and that can bear on a pull. No runtime reads any other. */
export const readByRuntimes = String.raw`SSL_CERT_(FILE|DIR)|GODEBUG|GOFIPS\w*|GOLANG_FIPS|OPENSSL_\w+|LD_\w+|TMPDIR|REQUEST_METHOD|RES_OPTIONS|LOCALDOMAIN|HOSTALIASES|XDG_CONFIG_HOME|REGISTRY_AUTH_FILE|REGISTRIES_CONFIG_PATH|STORAGE_(DRIVER|OPTS)|CONTAINERS_\w+|CONTAINER_(CONFIG\w*|HOST|CONNECTION|\w*(AUTH|PAUSE|POLICY|REGISTR|STORAGE|PULL|TRANSPORT|SHORT_NAME)\w*)|CONTAINERD_(SSL_CERT_\w+|GODEBUG|TMPDIR|SNAPSHOTTER|ADDRESS)|DOCKER_(TMPDIR|DRIVER|CONFIG|HOST|CONTENT_TRUST|DEFAULT_PLATFORM|MIN_API_VERSION)|TEST_INTEGRATION_USE_SNAPSHOTTER|(K3S|RKE2)_(CONFIG_FILE|DATA_DIR|SYSTEM_DEFAULT_REGISTRY|\w+_IMAGE)`;
const isRead = new RegExp(`^(?:${readByRuntimes})$`);
/** OpenShift's units set these two options of GODEBUG. */
const harmlessValues = new HarmlessList({ "": "GODEBUG=((madvdontneed=.|x509ignoreCN=0),?)*" });

export function judgeVariables(variables: readonly Setting[]): LeftOut[] {
  return harmlessValues.judge(variables).map((variable) => {
    const [name = ""] = variable.path;
    const isIdle = variable.values.join("") === "" || !(isRead.test(name) || isProxyName(name));
    return { ...variable, isHarmless: variable.isHarmless || isIdle };
  });
}

/** Judges the directives in effect that the lab lacks. The command and the variables are judged elsewhere, by their result. */
export function directivesLeftOut({ runtime, files }: Setup, inLab: readonly NodeFile[]): LeftOut[] {
  const all = unitFiles(runtime.unit, files).flatMap((file) => {
    const kept = new Set(readDirectives(copyInLab(file, inLab)?.content ?? Buffer.of()).map(({ line }) => line));
    return readDirectives(file.content)
      .filter(({ section, key }) => /^(Unit|Service|Install)$/.test(section ?? "") && /^[A-Z][a-zA-Z\d]*$/.test(key))
      .filter(({ key }) => key !== "ExecStart" && (key === "EnvironmentFile" || !/^(Default|Unset)?Env/.test(key)))
      .map((directive) => ({ ...directive, file: file.path, isKept: kept.has(directive.line) }));
  });
  return harmlessDirectives.judge(
    [...new Set(all.map(({ key }) => key))]
      .flatMap((key) => sinceReset(all, key))
      .filter(({ isKept }) => !isKept)
      .map(({ section, key, value, file, line }) => ({ file, line, path: [section!, key], values: [value] })),
  );
}

/** The unit's program under the name `ExecStart`, and each of its flags under its own name, without the dashes. */
export function commandSettings({ runtime, files }: Pick<Setup, "runtime" | "files">): Setting[] {
  const [program, ...words] = serviceCommand(runtime.unit, files);
  if (!program) return [];
  const flags = words.flatMap(({ value: word, file, line }, at) => {
    const [, name, attached] = /^--?([a-zA-Z][a-z\d-]*)(?:=(.*))?$/s.exec(word) ?? [];
    const following = words[at + 1]?.value ?? "";
    return name ? { file, line, path: [name], values: [attached ?? (following.startsWith("-") ? "" : following)] } : [];
  });
  return [{ ...program, path: ["ExecStart"], values: [program.value.replace(/^[-@:+!]*(.*\/)?/, "")] }, ...flags];
}
