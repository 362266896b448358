// containerd's ways to reach a registry by plain HTTP, by a mirror, or with a login.
import { posix } from "node:path";
import { authorityOf } from "../../../formats/registry-address.js";
import { formatKey, replaceSpan, scalarsOf, tomlEntries, tomlPairs } from "../../../formats/toml.js";
import { addFile, insertAfter, replaceFile } from "../../edit/files.js";
import { rename, setValue } from "../../edit/toml.js";
import type { Remedy } from "../../findings.js";
import type { Puller } from "../../match/spelling.js";
import type { Setup, SetupFile } from "../../setup.js";
import type { Login } from "../../../../proxy/logins.js";
import { criSettings, setImageSetting } from "./config-edits.js";
import { folderRead, hostsFileRead, isCommand, rootsRead, usesOlderTables, withoutHostsDir } from "./hosts.js";
import { versionsWith } from "./versions-with.js";
import { hostsFolder } from "../../../runtimes/containerd/paths.js";
import { isSameRegistry } from "../../match/same-registry.js";

const inFiles = (setup: Setup | undefined, ...caveats: string[]): Remedy | undefined => setup && { setup, caveats };

function withFlags(setup: Setup, ...flags: string[]): Remedy {
  return { setup: { ...setup, clientArgs: [...setup.clientArgs, ...flags] } };
}

/** Makes the pull look for its registry's folder in this one. */
export function readHostsFrom(setup: Setup, root: string): Remedy | undefined {
  if (!isCommand(setup)) return inFiles(setImageSetting(setup, ["registry", "config_path"], JSON.stringify(root)));
  return withFlags({ ...setup, clientArgs: withoutHostsDir(setup.clientArgs) }, "--hosts-dir", root);
}

type FileEdit = (file: SetupFile) => SetupFile | undefined;

export function editHostsAt(before: Setup, path: string, edit: FileEdit): Setup | undefined {
  const isIt = (file: SetupFile): boolean => file.path === path;
  const setup = before.files.some(isIt) ? before : addFile(before, path, "hosts-toml", []);
  const file = setup.files.find(isIt)!;
  const edited = edit(file);
  return edited && replaceFile(setup, file, edited);
}

/** Edits the hosts.toml of the image's registry. It is made, and the pull is sent to its folder, if need be. */
export function editHosts(puller: Puller, edit: FileEdit): Remedy | undefined {
  const [root] = rootsRead(puller);
  const reading = root ? inFiles(puller.setup) : readHostsFrom(puller.setup, hostsFolder);
  if (!reading) return undefined;
  const found = folderRead({ ...puller, setup: reading.setup });
  const folder = found?.endsWith("/_default") ? undefined : found;
  const path = posix.join(folder ?? posix.join(root ?? hostsFolder, puller.image.registry), "hosts.toml");
  const setup = editHostsAt(reading.setup, path, edit);
  return setup && { ...reading, setup };
}

/** Puts a host before the file's others. */
export function withHost(file: SetupFile, url: string): SetupFile {
  const hosts = tomlEntries(file).filter(({ path }) => path[0] === "host");
  if (hosts.some(({ path }) => path[1] === url)) return file;
  const first = hosts.find(({ kind }) => kind === "header");
  const lines = [`[${formatKey(["host", url])}]`, '  capabilities = ["pull", "resolve"]'];
  return insertAfter(file, first ? first.line - 1 : Infinity, lines);
}

export function useMirror(puller: Puller, url: string): Remedy | undefined {
  if (!usesOlderTables(puller)) return editHosts(puller, (file) => withHost(file, url));
  const key = ["registry", "mirrors", puller.image.registry, "endpoint"];
  const listed = criSettings(puller).findLast((one) => one.isRead && one.key.join() === key.join())?.texts ?? [];
  const endpoints = [...new Set([url, ...listed])].map((one) => JSON.stringify(one));
  return inFiles(setImageSetting(puller.setup, key, `[${endpoints.join(", ")}]`));
}

/** The file with http:// in each address of the registry. Undefined if it has none to change. */
function withPlainAddresses(file: SetupFile, registry: string): SetupFile | undefined {
  const isSecure = (url: string): boolean => authorityOf(url) === registry && !url.startsWith("http://");
  const plain = (url: string): string => url.replace(/^(https:\/\/)?/, "http://");
  let edited = tomlPairs(file)
    .filter(({ path }) => /^(server|endpoint)$/.test(path.at(-1)!))
    .flatMap(({ value }) => scalarsOf(value).filter(({ text }) => isSecure(text)))
    .reduceRight((so, address) => replaceSpan(so, address, JSON.stringify(plain(address.text))), file);
  for (const url of new Set(tomlEntries(file).map(({ path: [root, host] }) => (root === "host" && host) || "")))
    if (isSecure(url)) edited = rename(edited, tomlEntries(edited), url, plain(url)) ?? edited;
  return edited === file ? undefined : edited;
}

export function allowPlainHttp(puller: Puller, registry: string): Remedy | undefined {
  const { setup, image } = puller;
  const isItsMirror = ([, table, name]: string[]): boolean =>
    table === "mirrors" && (name === image.registry || name === "*");
  const file = usesOlderTables(puller)
    ? criSettings(puller).findLast(({ key, isRead }) => isRead && isItsMirror(key))?.file
    : hostsFileRead(puller);
  const edited = file && withPlainAddresses(file, registry);
  if (edited) return inFiles(replaceFile(setup, file, edited));
  if (isCommand(setup) && registry === image.registry)
    return withFlags(setup, setup.client === "ctr" ? "--plain-http" : "--insecure-registry");
  return useMirror(puller, `http://${registry}`);
}

function giveSandboxLogin(puller: Puller, registry: string, { user, password }: Login): Remedy | undefined {
  const orCopy =
    "If those credentials expire, as a cloud registry's do, pull the pause image before the kubelet starts.";
  // That version gives the sandbox image no login from registry.configs when config_path is set.
  if (puller.versionIs(versionsWith.pauseLoginLost) && rootsRead(puller).length > 0) {
    const url = `${puller.setup.network.registries?.[registry]?.tls === "none" ? "http" : "https"}://${registry}`;
    const header = JSON.stringify(`Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`);
    const remedy = editHosts(puller, (file) =>
      setValue(withHost(file, url), ["host", url, "header", "authorization"], header),
    );
    return inFiles(remedy?.setup, orCopy);
  }
  const table = ["registry", "configs", registry === "docker.io" ? "registry-1.docker.io" : registry, "auth"];
  const named = setImageSetting(puller.setup, [...table, "username"], JSON.stringify(user));
  const setup = named && setImageSetting(named, [...table, "password"], JSON.stringify(password));
  return inFiles(setup, orCopy);
}

/** Gives the pull the login that the lab's registry at this host wants. */
export function giveWantedLogin(puller: Puller, host: string): Remedy | undefined {
  const [, state] =
    Object.entries(puller.setup.network.registries ?? {}).find(([name]) => isSameRegistry(name, host)) ?? [];
  return state?.login && giveLogin(puller, host, state.login);
}

export function giveLogin(puller: Puller, registry: string, login: Login): Remedy | undefined {
  const { setup } = puller;
  if (setup.client === "sandbox") return giveSandboxLogin(puller, registry, login);
  return { setup: { ...setup, clientLogin: login } };
}
