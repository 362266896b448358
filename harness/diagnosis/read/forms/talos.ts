// Talos's machine config. Only its variables and registries are read, so its keys and tokens go no further.
import { environmentDropIn } from "../../../formats/systemd/environment-drop-in.js";
import { localDropInFolder } from "../../../formats/systemd/load-order.js";
import type { YamlValue } from "../../../formats/yaml.js";
import { configPath, containerdService } from "../../../runtimes/containerd/paths.js";
import type { FileRole, NodeFile } from "../../customer.js";
import { machineConfigPath } from "../../layouts.js";
import { ownFile } from "../../own-files.js";
import type { Intake } from "../intake.js";
import { Root } from "../tree/root.js";
import { heldTree } from "../tree/tree.js";
import { hasKey, inputFile, type Form } from "./form.js";
import { documentsOf } from "./wrapper.js";

const hostsFolder = "/etc/cri/conf.d/hosts";

/** A line of a file that Talos writes, and the line of the machine config that it comes from. */
type RenderedLine = [text: string, from: number];

export const machineConfig: Form = {
  recognises: (file) => hasKey(file, "machine") && hasKey(file, "registries|env|install|kubelet"),

  read({ label, content }, { roots, limits }) {
    roots.push(new Root(heldTree(label, new Map([[machineConfigPath, { content, source: label }]])), "", limits));
  },
};

function rendered(path: string, role: FileRole, lines: RenderedLine[]): NodeFile {
  const texts = lines.map(([text]) => text);
  const file = ownFile(path, role, texts);
  return { ...file, source: "the machine config", renderedFrom: lines.map(([, from]) => from) };
}

function hostTable(url: string, line: number, tls: YamlValue, overridePath?: YamlValue): RenderedLine[] {
  const flag = (key: string, value?: YamlValue): RenderedLine[] =>
    value?.isTrue() ? [[`${key} = true`, value.line]] : [];
  return [
    [`[host.${JSON.stringify(url)}]`, line],
    ['capabilities = ["pull", "resolve"]', line],
    ...flag("override_path", overridePath),
    ...flag("skip_verify", tls.get("insecureSkipVerify")),
  ];
}

function hostsFiles(registries: YamlValue): NodeFile[] {
  const [mirrors, config] = [registries.get("mirrors"), registries.get("config")];
  const tlsOf = (url: string): YamlValue => config.get(url.replace(/^\w+:\/\/|\/.*/g, "")).get("tls");
  const names = new Map([...config.entries(), ...mirrors.entries()]);
  return [...names].map(([name, entry]) => {
    const endpoints = entry.get("endpoints").items();
    const lines = endpoints.flatMap((endpoint) => {
      const url = endpoint.text() ?? "";
      return hostTable(url, endpoint.line, tlsOf(url), entry.get("overridePath"));
    });
    const path = `${hostsFolder}/${name === "*" ? "_default" : name.replaceAll("/", "_")}/hosts.toml`;
    return rendered(
      path,
      "hosts-toml",
      lines.length > 0 ? lines : hostTable(`https://${name}`, entry.line, tlsOf(name)),
    );
  });
}

function filesOf(machine: YamlValue, intake: Intake): NodeFile[] {
  const registries = machine.get("registries");
  for (const [, entry] of registries.get("config").entries())
    for (const secret of [entry.get("auth"), entry.get("tls").get("ca"), entry.get("tls").get("clientIdentity")])
      if (secret.exists) intake.unusable.push(`${secret.where} (a registry's login or certificate)`);
  const variables = machine
    .get("env")
    .entries()
    .filter(([name]) => /prox/i.test(name))
    .map(([name, value]): RenderedLine => [
      environmentDropIn({ [name]: value.text() ?? "" }).split("\n")[1]!,
      value.line,
    ]);
  const dropIn = `${localDropInFolder(containerdService.unit)}/talos.conf`;
  return [rendered(dropIn, "drop-in", [["[Service]", machine.line], ...variables]), ...hostsFiles(registries)];
}

/** Adds the files that Talos writes, where the input lacks them. */
export async function addTalosFiles(intake: Intake): Promise<void> {
  const config = ["version = 2", '[plugins."io.containerd.grpc.v1.cri".registry]', `config_path = "${hostsFolder}"`];
  const files = [ownFile(configPath, "containerd-config", config)];
  for (const root of intake.roots)
    for (const [path, { content, source }] of await root.read([machineConfigPath])) {
      root.account(path);
      const documents = documentsOf(inputFile(source, path, content), intake);
      const machine = documents.map((document) => document.get("machine")).find(({ exists }) => exists);
      if (machine) files.push(...filesOf(machine, intake));
    }
  for (const file of files) if (intake.roots.every((root) => root.glob(file.path).length === 0)) intake.add(file);
}
