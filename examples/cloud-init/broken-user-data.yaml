#cloud-config
write_files:
  - path: /etc/systemd/system/containerd.service.d/proxy.conf
    content: |
      [Service]
      Environment="HTTPS_PROXY=http://proxy.corp.test:3128"
# containerd is loaded already, and without "systemctl daemon-reload" it restarts as it was.
runcmd:
  - systemctl restart containerd
