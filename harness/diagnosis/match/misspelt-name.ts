// A name that does not resolve, and that the node's files also have with another spelling.
import { decodeText } from "../../formats/text.js";
import type { PullAnalysis } from "../analysis/analysis.js";
import { blame, describePlace, type FileLine } from "../analysis/blame.js";
import { editLine, replaceFile } from "../edit/files.js";
import type { Diagnosis } from "../findings.js";
import { isPublicRegistry } from "../read/log/index.js";
import type { Setup } from "../setup.js";
import { sameSlipAt } from "./describe.js";
import { dialledHost } from "./needs.js";
import { compareRegistries, hostIn } from "./same-registry.js";
import type { Match } from "./spelling.js";
import { holdingOf, isBackup } from "./written.js";

const hostNames = /(?<![\w.-])[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,8}/gi;

/** Every name with a dot in the files' paths and lines, but for their comments. */
function namesIn({ files }: Setup): (FileLine & { name: string })[] {
  return files
    .filter(({ path }) => !isBackup(path))
    .flatMap((file) => {
      const lines = holdingOf(file) === "certificate" ? [] : decodeText(file.content).split("\n");
      return [file.path, ...lines].flatMap((text, line) =>
        (text.replace(/(^|\s)#.*/, "").match(hostNames) ?? []).map((name) => ({ file, line: line || undefined, name })),
      );
    });
}

/** A proxy looks the name up in the node's place, and answers with a 502 or the like. */
function isUnresolved(host: string, analysis: PullAnalysis): boolean {
  const { setup, failure } = analysis;
  const mayBeLookUp = failure === "dns-failure" || failure === "proxy-bad-gateway";
  return setup.network.unresolved.includes(host) || (mayBeLookUp && hostIn(dialledHost(analysis)) === host);
}

export function misspeltMirror({ mirror = "", file, line }: Match, analysis: PullAnalysis): Diagnosis | undefined {
  const { setup, image } = analysis;
  const host = hostIn(mirror);
  if (!isUnresolved(host, analysis) || isPublicRegistry(host)) return undefined;
  const names = namesIn(setup);
  const isRight = (name: string): boolean => compareRegistries(host, name) === "host" && !isUnresolved(name, analysis);
  const other = isRight(image.host) ? undefined : names.find(({ name }) => isRight(name));
  const right = other?.name ?? image.host;
  if (!isRight(right)) return undefined;
  const places = names.filter(({ name }) => name === host);
  const edited = places
    .filter((place) => place.file === file && place.line)
    .reduce(
      (so, place) =>
        editLine(so, place.line!, (text) => text.replace(hostNames, (name) => (name === host ? right : name))),
      file,
    );
  const same = sameSlipAt(places.filter((place) => place.file !== file).map(describePlace));
  const source = other ? describePlace(other) : "the image's name";

  const explanation = `The name ${host} does not resolve, and looks like a slip for ${right}, which is in ${source}.${same}`;
  const caveats = other ? [`Check that ${right} is the mirror that was meant.`] : [];
  return blame("slip-host", { file, line }, explanation, replaceFile(setup, file, edited), ...caveats);
}

/** Either name may be the wrong one, so there is no fix to try. */
export function misspeltImage(analysis: PullAnalysis): Diagnosis | undefined {
  const { setup, image, failure } = analysis;
  if (failure !== "dns-failure" || hostIn(dialledHost(analysis)) !== image.host || isPublicRegistry(image.host))
    return undefined;
  const names = namesIn(setup);
  const other = names.find(({ name }) => compareRegistries(image.host, name) === "host");
  // Where the files also have the image's own spelling, only a slip in /etc/hosts can keep it from resolving.
  if (!other || (names.some(({ name }) => name === image.host) && other.file.role !== "etc-hosts")) return undefined;
  const explanation = `The image's registry, ${image.host}, does not resolve, and the node's files have ${other.name} here. Correct whichever of the two is misspelt.`;
  return blame("slip-host", other, explanation);
}
