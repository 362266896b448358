// policy.json, which says of each registry and repository whether podman and CRI-O may take its images.
import { formatReference, type ImageReference } from "../../../formats/image-reference.js";
import { isJson, memberOf, readJson, type JsonMember, type JsonValue } from "../../../formats/json.js";
import type { FileOnNode } from "../../../formats/node-file.js";
import type { FileFormat } from "../../sanitize/placement.js";
import type { Setting } from "../../customer.js";
import { prefixCovers } from "./registries-conf.js";
import { lineNumberAt } from "../../../formats/lines.js";

export const accepting = { type: "insecureAcceptAnything" };

const typeOf = (requirement: JsonValue): string | undefined => memberOf(requirement, "type")?.value.text;

export const rejects = ({ value }: JsonMember): boolean => value.items.some((one) => typeOf(one) === "reject");

/** The default, and each scope of each transport. Each holds a list of requirements. */
function scopesOf(root: JsonValue): JsonMember[] {
  return root.members.flatMap((member) =>
    member.key.text === "transports" ? member.value.members.flatMap(({ value }) => value.members) : member,
  );
}

export function registryScopes(root: JsonValue): JsonValue | undefined {
  const transports = memberOf(root, "transports")?.value;
  return transports && memberOf(transports, "docker")?.value;
}

/** The one that counts for an image: the narrowest that covers it. */
export function scopeFor(image: ImageReference, root: JsonValue): JsonMember | undefined {
  const name = formatReference(image);
  // Unlike in registries.conf, a bare host does not cover its other ports.
  const covers = (scope: string): boolean =>
    scope === "" || (prefixCovers(scope, name) && (scope.startsWith("*.") || scope.length >= image.registry.length));
  const [narrowest] = (registryScopes(root)?.members ?? [])
    .filter(({ key }) => covers(key.text))
    .sort((one, other) => other.key.text.length - one.key.text.length);
  return narrowest ?? memberOf(root, "default");
}

/** Whether it holds nothing but lists of requirements, so that cleaning those leaves nothing unknown. */
export function isPolicy(file: FileOnNode): boolean {
  if (!isJson(file.content.toString())) return false;
  const { root, tokens } = readJson(file);
  const holdsObjects = ({ members }: JsonValue): boolean => members.every(({ value }) => value.kind === "object");
  const transports = memberOf(root, "transports")?.value;
  return (
    tokens[0]?.text === "{" &&
    (!transports || (transports.kind === "object" && holdsObjects(transports))) &&
    scopesOf(root).every(({ value }) => value.kind === "array")
  );
}

/** Red Hat's stock policy asks for signatures from its own registries, which sign every image. */
export function signaturesLeftOut(policy: FileOnNode, image: ImageReference): Setting[] {
  const scope = isPolicy(policy) ? scopeFor(image, readJson(policy).root) : undefined;
  if (!scope || /^registry\.(access\.redhat\.com|redhat\.io)$/.test(scope.key.text)) return [];
  return scope.value.items
    .map((requirement) => ({ type: typeOf(requirement) ?? "type", start: requirement.start }))
    .filter(({ type }) => type !== "reject" && type !== accepting.type)
    .map(({ type, start }) => ({
      file: policy.path,
      line: lineNumberAt(policy.content, start),
      path: [type],
      values: [],
    }));
}

/** The lab's images have no signatures, so there a requirement for one counts as met. */
export const policyFormat: FileFormat = {
  clean(draft) {
    for (const requirement of scopesOf(readJson(draft).root).flatMap(({ value }) => value.items)) {
      const type = typeOf(requirement);
      if (requirement.members.length === 1 && (type === "reject" || type === accepting.type)) continue;
      const { start, end } = requirement;
      const lineEnds = draft.content.toString("latin1", start, end).replace(/[^\r\n]/g, "");
      draft.replace(start, end, JSON.stringify(type === "reject" ? { type } : accepting) + lineEnds);
    }
  },
};
