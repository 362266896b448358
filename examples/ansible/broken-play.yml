# "environment" reaches the download and ctr, so every task succeeds. It does not reach a daemon that systemd starts.
- hosts: localhost
  gather_facts: false
  environment: { https_proxy: "{{ proxy }}" }
  tasks:
    - ansible.builtin.import_tasks: install.yml
