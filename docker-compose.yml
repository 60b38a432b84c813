# Fit the example into ./results:  docker compose up --scale worker=4
# For your own data, use scripts/compose-fit.sh.
services:
  nats:
    image: nats:2.15.3
    command: ["--port", "4222"] # the image's own settings open two more ports
    <<: &confined
      user: "65532:65532"
      read_only: true
      cap_drop: [ALL]
      security_opt: ["no-new-privileges:true"]

  worker:
    <<: *confined
    build: .
    command: ["worker", "--nats", "nats://nats:4222", "--wait", "1m"]
    depends_on: [nats]

  coordinator:
    <<: *confined
    build: .
    # Root only long enough to become the owner of this folder, who then owns the results.
    user: "0:0"
    cap_add: [SETUID, SETGID]
    entrypoint: ["/bin/as-owner", "/bin/coalswarm"]
    command: ["fit", "configs/example.yaml", "--out", "results", "--resume", "--nats", "nats://nats:4222", "--wait", "1m"]
    volumes: [".:/work"]
    working_dir: /work
    depends_on: [nats]

  # The coordinator of scripts/compose-fit.sh, which adds the user, folders and arguments.
  own-data:
    <<: *confined
    build: .
    profiles: [own-data]

networks:
  default:
    internal: true
    driver_opts:
      # The host gets no address here, so its other users cannot reach the server.
      com.docker.network.bridge.inhibit_ipv4: "true"
