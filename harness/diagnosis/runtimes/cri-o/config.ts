// The settings of crio.conf and its drop-ins that affect a pull. podman does not read them, so they are read here.
import { pairAt, scalarsOf, type TomlScalar } from "../../../formats/toml.js";
import { filesMatching } from "../../../formats/wildcard.js";
import type { KeyPattern } from "../../sanitize/toml-keys.js";
import type { Setup, SetupFile } from "../../setup.js";
import { configPath, sharedPolicyPath } from "./places.js";

const imageKeys = [
  "pause_image",
  "insecure_registries",
  "signature_policy",
  "pause_image_auth_file",
  "global_auth_file",
] as const;
export const allowedKeys: KeyPattern[] = imageKeys.map((key) => ["crio", "image", key]);

/** As the last file that has the key gives it. CRI-O reads every drop-in, whatever its name ends in. */
export function imageSetting(
  files: readonly SetupFile[],
  key: (typeof imageKeys)[number],
): (TomlScalar & { file: SetupFile })[] {
  const read = [configPath, `${configPath}.d/*`].flatMap((pattern) => filesMatching(pattern, files));
  const given = read.flatMap((file) => {
    const pair = pairAt(file, ["crio", "image", key]);
    return pair ? [scalarsOf(pair.value).map((scalar) => ({ ...scalar, file }))] : [];
  });
  return given.at(-1)?.filter(({ text }) => text !== "") ?? [];
}

/** CRI-O's own packages set signature_policy, so that podman's policy does not count. */
export function policyPath(files: readonly SetupFile[]): string {
  return imageSetting(files, "signature_policy")[0]?.text ?? sharedPolicyPath;
}

export function policyFile({ files }: Pick<Setup, "files">): SetupFile | undefined {
  const wanted = policyPath(files);
  return files.find(({ path }) => path === wanted);
}
