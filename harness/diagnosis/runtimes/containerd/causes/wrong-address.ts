// An address that the pull did use, and at which no registry answers.
import { pairAt, replaceSpan, scalarsOf, tomlEntries, tomlPairs } from "../../../../formats/toml.js";
import type { CauseCheck, PullAnalysis } from "../../../analysis/analysis.js";
import { blame } from "../../../analysis/blame.js";
import { replaceFile } from "../../../edit/files.js";
import { rename, setValue } from "../../../edit/toml.js";
import type { SetupFile } from "../../../setup.js";
import { registrySettings, type Mirror } from "../config.js";
import { hostsFileRead, usesOlderTables } from "../hosts.js";

const dockersWebSite = /^(https:\/\/)?docker\.io(\/v2)?\/?$/;

const pathOf = (url: string): string => /^(?:\w+:\/\/)?[^/]+(\/.*[^/])?/.exec(url)?.[1] ?? "";

/** The hosts and endpoints that this pull may have tried. The file's own server is the last. */
function addressesRead(analysis: PullAnalysis): (Pick<Mirror, "url" | "line"> & { file: SetupFile })[] {
  const { files } = analysis.setup;
  if (usesOlderTables(analysis)) {
    const { mirrors } = registrySettings(files);
    return mirrors
      .filter(({ kind, registry }) => kind === "config" && [analysis.image.registry, "*"].includes(registry))
      .map((mirror) => ({ ...mirror, file: files.find(({ path }) => path === mirror.file)! }));
  }
  const file = hostsFileRead(analysis);
  if (!file) return [];
  const server = pairAt(file, ["server"]);
  const servers = server ? scalarsOf(server.value).map(({ text, line }) => ({ url: text, line })) : [];
  return [...registrySettings([file]).mirrors, ...servers].map((address) => ({ ...address, file }));
}

/** Gives an address another spelling, as a host's name or as a value. */
function withAddress(file: SetupFile, url: string, mended: string): SetupFile {
  const values = tomlPairs(file).flatMap(({ value }) => scalarsOf(value).filter(({ text }) => text === url));
  const edited = values.reduceRight((so, value) => replaceSpan(so, value, JSON.stringify(mended)), file);
  return rename(edited, tomlEntries(edited), url, mended) ?? edited;
}

/** In hosts.toml, containerd adds /v2 to a path, unless the path ends in it or override_path is set. */
function withWholePath(file: SetupFile, url: string): SetupFile | undefined {
  if (file.role !== "hosts-toml") return file;
  const isHost = tomlEntries(file).some(({ path }) => path[1] === url);
  return setValue(file, [...(isHost ? ["host", url] : []), "override_path"], "true");
}

export const mirrorPath: CauseCheck = (analysis) => {
  const { setup, traffic, failure } = analysis;
  const wasAsked = (start: string): boolean => traffic.some(({ request }) => request.includes(` ${start}/`));
  // With no lab there is no record of requests, and the file alone says what is asked for.
  const isRecorded = traffic.some(({ request }) => request !== "SYN");
  for (const { file, line, url } of addressesRead(analysis)) {
    const path = pathOf(url);
    const addsV2 =
      file.role === "hosts-toml" && !path.endsWith("/v2") && !/^\s*override_path\s*=\s*true/m.test(`${file.content}`);
    const fits = failure === "block-page" || failure === "not-found";
    if (path.startsWith("/v2/") && (isRecorded ? wasAsked(`${path}/v2`) : addsV2 && fits)) {
      const edited = withWholePath(file, url);
      const explanation = `Without override_path, containerd adds /v2 to this host's path, and asks for ${path}/v2/….`;
      return blame("mirror-path", { file, line }, explanation, edited && replaceFile(setup, file, edited));
    }
    if (!path || /^\/v2\b/.test(path) || failure !== "block-page" || (isRecorded && !wasAsked(path))) continue;
    const project = path.replace(/\/v2$/, "");
    const mended = `${url.slice(0, url.lastIndexOf(path))}/v2${project}`;
    const edited = withWholePath(withAddress(file, url, mended), mended);
    return blame(
      "mirror-path",
      { file, line },
      `This address makes containerd ask for ${path}/…, where the host serves a web page. A registry answers under /v2, so a project's name belongs after /v2.`,
      edited && replaceFile(setup, file, edited),
      `The lab's mirror is assumed to have the image under /v2${project}. Check that the real one does.`,
    );
  }
  return undefined;
};

export const webSiteAddress: CauseCheck = (analysis) => {
  const address = addressesRead(analysis).find(({ url }) => dockersWebSite.test(url));
  if (!address || analysis.failure !== "block-page" || !analysis.traffic.some(({ host }) => host === "docker.io"))
    return undefined;
  const { file, url } = address;
  return blame(
    "docker-web-site",
    address,
    "docker.io is Docker's web site, and answers with a web page. Docker Hub's registry is at registry-1.docker.io.",
    replaceFile(analysis.setup, file, withAddress(file, url, "https://registry-1.docker.io")),
  );
};
