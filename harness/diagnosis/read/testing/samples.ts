import { dropIn, dropInPath, proxy, unit } from "./inputs.js";

export const bundle = `series: bionic
applications:
  containerd:
    charm: cs:~containers/containerd-2
    options:
      gpu_driver: none
  kubernetes-worker:
    charm: cs:~containers/kubernetes-worker-552
    num_units: 3
`;

export const modelTable = (noProxy = "localhost,10.0.0.0/30") => `Attribute         From     Value
agent-version     model    2.6.5
http-proxy        default  ""
juju-http-proxy   model    ${proxy}
juju-https-proxy  model    ${proxy}
juju-no-proxy     model    ${noProxy}
`;

export const modelYaml = `juju-http-proxy:
  value: ${proxy}
  source: model
juju-https-proxy:
  value: "${proxy}"
  source: model
juju-no-proxy:
  value: localhost,10.0.0.0/30
  source: model
`;

export const modelJson = JSON.stringify({
  "juju-http-proxy": { Value: proxy, Source: "model" },
  "juju-https-proxy": { Value: proxy, Source: "model" },
  "juju-no-proxy": { Value: "localhost,10.0.0.0/30", Source: "model" },
});

export const certificate = "-----BEGIN CERTIFICATE-----\nTUlJQg==\n-----END CERTIFICATE-----\n";

export const installConfig = `apiVersion: v1
baseDomain: corp.test
proxy:
  httpsProxy: http://svc:p%40ss@proxy.corp.test:3128
  noProxy: .corp.test
pullSecret: '{"auths":{"quay.io":{"auth":"hunter2"}}}'
additionalTrustBundle: |
${certificate.replace(/^(?=.)/gm, "  ")}`;

export const cloudConfig = `#cloud-config
write_files:
  - path: ${dropInPath}
    permissions: 0644
    content: |
      [Service]
      Environment="HTTPS_PROXY=${proxy}"
runcmd:
  - systemctl restart containerd
`;

export const paste = `root@node-1:~# systemctl cat containerd
# /lib/systemd/system/containerd.service
${unit}
# ${dropInPath}
${dropIn}root@node-1:~# 
`;

export const config = `version = 2\nimports = [\n  "conf.d/*.toml", # more\n]\n`;
export const hostsToml = `server = "https://registry-1.docker.io"\n[host."https://mirror.corp.test"]\n  ca = "mirror.pem"\n`;
