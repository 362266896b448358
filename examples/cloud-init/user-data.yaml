#cloud-config
write_files:
  - path: /etc/systemd/system/containerd.service.d/proxy.conf
    content: |
      [Service]
      Environment="HTTPS_PROXY=http://proxy.corp.test:3128"
runcmd:
  - systemctl daemon-reload
  - systemctl restart containerd
