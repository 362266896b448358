import { expect, test } from "vitest";
import { shellVariablesIn } from "./shell-variables.js";

const P = "http://proxy.corp.test:3128";

test.each([
  [`me@box:~$ echo $https_proxy\n${P}\n`, { https_proxy: P }],
  ["$ echo $https_proxy\n\n$ podman pull a\n", {}],
  [`$ export HTTPS_PROXY="${P}"\r\n`, { HTTPS_PROXY: P }],
  [`# env | grep -i proxy\nHTTP_PROXY=${P}\nno_proxy=a,b\n`, { HTTP_PROXY: P, no_proxy: "a,b" }],
  [`$ HTTPS_PROXY=${P} ctr image pull a\n`, { HTTPS_PROXY: P }],
  [`$ cat /etc/default/containerd\nHTTPS_PROXY=${P}\n$ env\nNO_PROXY=a\n`, { NO_PROXY: "a" }],
  [`$ systemctl show docker -p Environment\nEnvironment=HTTPS_PROXY=${P}\n`, {}],
  [`/etc/default/k3s\nHTTPS_PROXY=${P}\n`, {}],
])("%j", (log, variables) => expect(shellVariablesIn(log)).toEqual(variables));
