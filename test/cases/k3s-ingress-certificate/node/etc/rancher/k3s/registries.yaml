mirrors:
  "registry.lab.test:5000":
    endpoint:
      - "https://registry.lab.test:5000"
