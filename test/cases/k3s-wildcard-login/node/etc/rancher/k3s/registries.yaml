mirrors:
  "*":
    endpoint:
      - "http://10.111.160.21:39435"
configs:
  "*":
    auth:
      username: admin
      password: not-a-real-password
