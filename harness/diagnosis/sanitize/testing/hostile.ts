import { dropIn, file } from "../../../formats/testing/files.js";

export const marker = "/tmp/planted";

/** A command in every place that could run one. Each only makes the marker, and each has the word "planted". */
export function hostileFiles(proxy) {
  const touch = `/usr/bin/touch ${marker}`;
  return [
    file(
      "/etc/systemd/system/containerd.service",
      "unit",
      `[Unit]\nWants=planted.service\n[Service]\nExecStartPre=${touch}\n` +
        `ExecStart=/opt/planted/containerd --config /etc/containerd/custom.toml\nExecStopPost=${touch}\n`,
    ),
    dropIn(
      [
        "[Service]",
        `Environment="HTTPS_PROXY=${proxy}" LD_PRELOAD=/planted.so \\`,
        `# ${touch}`,
        "  \\x4cD_AUDIT=/planted.so L%iD_LIBRARY_PATH=/planted NO_PROXY=localhost",
        `Environment=no_proxy=a\rExecStartPost=${touch}\0ExecCondition=${touch}`,
        "Environment=PATH=/planted",
        "ExecReload=/bin/true \\",
        `  ; ${touch}`,
        ".include /etc/planted.conf",
        "EnvironmentFile=/etc/default/containerd",
        "EnvironmentFile=-/proc/1/environ",
        "EnvironmentFile=-/etc/default/*",
        "",
      ].join("\n"),
    ),
    file(
      "/etc/default/containerd",
      "environment-file",
      `GODEBUG=planted\n${touch}\nA="\nplanted\n"\nFTP_PROXY=x\rLD_PRELOAD=/planted.so\n# note \\\nPATH=/planted\n`,
    ),
    file("/etc/environment", "login-environment", `http_proxy="a\nBASH_ENV=/planted\n"\n`),
    file("/etc/profile.d/proxy.sh", "profile", `${touch}\nexport HTTPS_PROXY=${proxy}\n`),
    file("/etc/systemd/system.conf", "manager-config", "[Manager]\nDefaultEnvironment=LD_PRELOAD=/planted.so\n"),
    file("/etc/systemd/system/systemd-journald.service", "other-unit", `[Service]\nExecStart=${touch}\n`),
    file("/etc/systemd/system/docker.service.d/a.conf", "other-unit", `[Service]\nExecStartPre=${touch}\n`),
    file("/etc/ld.so.preload", "environment-file", "/planted.so\n"),
    file(
      "/etc/containerd/custom.toml",
      "containerd-config",
      `version = 2
root = "/planted"
imports = ["/etc/planted.toml", "/etc/containerd/conf.d/*.toml"]
grpc.address = "/planted.sock"
[stream_processors.x]
  accepts = ["application/vnd.oci.image.layer.v1.tar+gzip"]
  returns = "application/vnd.oci.image.layer.v1.tar"
  path = "touch"
  args = ["${marker}"]
[proxy_plugins.x]
  address = """
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "planted"
"""
[plugins]
  "io.containerd.nri.v1.nri" = { plugin_path = "/planted" }
[plugins."io.containerd.grpc.v1.cri"]
  containerd.runtimes.runc.options.BinaryName = "/planted"
  registry = { planted = 1, mirrors = { "a.test" = { endpoint = ["https://m.test"], x = "planted" } }, y = "planted" }
`,
    ),
    file("/etc/containerd/conf.d/more.toml", "containerd-config", `version = 2\nplugin_dir = "/planted"\n`),
    file(
      "/etc/containerd/certs.d/a.test/hosts.toml",
      "hosts-toml",
      `[host."https://m.test"]\n  capabilities = ["pull"]\n  client = [["/planted.crt", "/planted.key"]]\n`,
    ),
  ];
}
