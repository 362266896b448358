#!/bin/sh
# Points containerd at the proxy given as $1.
set -eu
mkdir -p /etc/systemd/system/containerd.service.d
cat >/etc/systemd/system/containerd.service.d/proxy.conf <<END
[Service]
Environment="HTTPS_PROXY=$1" "NO_PROXY=localhost,.corp.test"
END
systemctl daemon-reload
systemctl restart containerd
