# Add to docker-compose.yml to have NATS read the file that `cotejo permissions` writes.
services:
  nats:
    command: -m 8222 -c /etc/nats/cotejo.conf
    volumes:
      - ./examples/compose-nats.conf:/etc/nats/cotejo.conf:ro
      - ./nats-permissions.conf:/etc/nats/nats-permissions.conf:ro
