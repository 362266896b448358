// Renders the files that Juju's containerd charm would write for its option custom_registries.
import { placeOf, type Placed } from "../../../formats/node-file.js";
import { formatKey } from "../../../formats/toml.js";
import { readYaml, type YamlValue } from "../../../formats/yaml.js";
import type { NodeFile } from "../../customer.js";
import { configPath } from "../../../runtimes/containerd/paths.js";

/** Gives a table's lines, or none if it has no setting. A value in JSON is valid TOML too. */
function table(path: string[], settings: Record<string, unknown>): string[] {
  const lines = Object.entries(settings).flatMap(([key, value]) => (value ? `${key} = ${JSON.stringify(value)}` : []));
  const header = formatKey(["plugins", "io.containerd.grpc.v1.cri", "registry", ...path]);
  return lines.length > 0 ? ["", `[${header}]`, ...lines] : [];
}

function render(registry: YamlValue): { lines: string[]; ca?: { path: string; content: Buffer } } {
  const text = (key: string): string | undefined => registry.get(key).text();
  const url = text("url") ?? "";
  const address = url.replace(/^.*:\/\/|\/+$/g, "");
  const host = address.replace(/\/.*/s, "");
  const [username, password, encodedCa] = ["username", "password", "ca_file"].map(text);
  const ca = encodedCa ? { path: `/etc/containerd/${host}.ca`, content: Buffer.from(encodedCa, "base64") } : undefined;
  const tls = { ca_file: ca?.path, insecure_skip_verify: registry.get("insecure_skip_verify").isTrue() };
  const lines = [
    ...table(["mirrors", text("host") ?? address], { endpoint: [url] }),
    ...table(["configs", host, "auth"], username && password ? { username, password } : {}),
    ...table(["configs", host, "tls"], tls),
  ];
  return { lines, ca };
}

/** Undefined if the charm would refuse the option. */
export function renderRegistries(option: Placed, mostValues: number): NodeFile[] | undefined {
  const [list] = readYaml(option.file, option.value.split("\n"), { mostValues }).documents;
  if (!list || list.isMap || !list.items().every((registry) => registry.get("url").exists)) return undefined;
  const rendered = list.items().map(render);
  if (rendered.length === 0) return [];
  const origin = { source: placeOf(option), renderedBy: "Juju's containerd charm" };
  const content = Buffer.from(["version = 2", ...rendered.flatMap(({ lines }) => lines), ""].join("\n"));
  return [
    { path: configPath, role: "containerd-config", content, ...origin },
    ...rendered.flatMap(({ ca }) => (ca ? [{ ...ca, role: "certificate" as const, ...origin }] : [])),
  ];
}
