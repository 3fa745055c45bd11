# Add to docker-compose.yml to have NATS read the file that `cotejo permissions` writes.
services:
  nats:
    command: -js -sd /data -m 8222 -c /etc/nats/permissions.conf
    volumes: ["./nats-permissions.conf:/etc/nats/permissions.conf:ro"]
