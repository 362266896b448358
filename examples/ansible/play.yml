- hosts: localhost
  gather_facts: false
  environment: { https_proxy: "{{ proxy }}" }
  tasks:
    - name: Make the folder for drop-ins
      ansible.builtin.file: { path: /etc/systemd/system/containerd.service.d, state: directory }

    - name: Give the daemon the proxy too
      ansible.builtin.copy:
        dest: /etc/systemd/system/containerd.service.d/proxy.conf
        content: |
          [Service]
          Environment="HTTPS_PROXY={{ proxy }}"

    - ansible.builtin.import_tasks: install.yml
