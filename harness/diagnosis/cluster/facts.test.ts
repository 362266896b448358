import { expect, test } from "vitest";
import { readCustomer } from "../read/index.js";
import { dropIn, dropInPath, folderOf, readFiles } from "../read/testing/inputs.js";

const secret = "S3CRET";
const samples = [
  [
    "/var/lib/kubelet/config.yaml",
    "apiVersion: kubelet.config.k8s.io/v1beta1\nclusterDNS:\n- 10.96.0.10\nclusterDomain: k8s.test\n",
    { dnsAddress: "10.96.0.10", domain: "k8s.test" },
  ],
  [
    "/var/lib/kubelet/kubeadm-flags.env",
    'KUBELET_KUBEADM_ARGS="--pod-infra-container-image=r.test:5000/pause:3.9"\n',
    { registry: "r.test:5000", sandboxImage: "r.test:5000/pause:3.9" },
  ],
  [
    "/etc/kubernetes/kubeadm-config.yaml",
    "apiVersion: kubeadm.k8s.io/v1beta3\r\nkind: ClusterConfiguration\r\ndns:\r\n  imageRepository: other.test\r\nimageRepository: r.test/k8s\r\ncontrolPlaneEndpoint: api.test\r\nnetworking: {podSubnet: '10.244.0.0/16,fd00::/56'}\r\n",
    {
      registry: "r.test",
      apiServer: { host: "api.test", port: 6443 },
      serviceRanges: ["10.96.0.0/12"],
      podRanges: ["10.244.0.0/16", "fd00::/56"],
    },
  ],
  [
    "/etc/kubernetes/kubelet.conf",
    `clusters:\n- cluster:\n    server: https://10.20.0.10:6443\ncurrent-context: a\nusers:\n- user:\n    token: ${secret}\n`,
    { apiServer: { host: "10.20.0.10", port: 6443 } },
  ],
  [
    "/etc/kubernetes/manifests/kube-controller-manager.yaml",
    "spec:\n  containers:\n  - command:\n    - kube-controller-manager\n    - --cluster-cidr=10.1.0.0/16\n    # - --service-cluster-ip-range=10.3.0.0/16\n    - --service-cluster-ip-range=10.2.0.0/16\n",
    { podRanges: ["10.1.0.0/16"], serviceRanges: ["10.2.0.0/16"] },
  ],
  [
    "/etc/rancher/rke2/config.yaml",
    `server: https://lb.test:9345\ntoken: ${secret}\nsystem-default-registry: r.test\nservice-cidr: ${secret}\n`,
    { registry: "r.test", apiServer: { host: "lb.test", port: 9345 } },
  ],
  ["/etc/kubernetes/kubelet.conf", "current-context: a\nserver: 'open\n", {}],
] as const;

test.each(samples)("%s gives its facts and nothing else, in a tree, loose or pasted", async (path, content, facts) => {
  for (const customer of [
    await readCustomer([folderOf({ [path]: content })]),
    await readFiles({ [path.split("/").at(-1)!]: content }),
    await readFiles({ "mail.txt": `root@w1:~# cat ${path}\n${content}root@w1:~# \n` }),
  ]) {
    expect(customer.cluster).toEqual(facts);
    expect(customer.files.map((file) => file.content.toString())).not.toContain(content);
    expect(JSON.stringify(customer)).not.toContain(secret);
  }
});

test("a kubelet's unit or its words show a Kubernetes node, and nothing else does", async () => {
  const clusterOf = async (files: object, message: string) => {
    const logged = { kind: "dial-timeout", line: 1, message } as const;
    return (await readCustomer([folderOf({ [dropInPath]: dropIn, ...files })], {}, { logged })).cluster;
  };
  expect(await clusterOf({ "/lib/systemd/system/kubelet.service": "[Service]\n" }, "")).toEqual({});
  expect(await clusterOf({}, 'Failed to pull image "a": i/o timeout')).toEqual({});
  expect(await clusterOf({}, 'ctr: failed to resolve reference "a": i/o timeout')).toBeUndefined();
});
