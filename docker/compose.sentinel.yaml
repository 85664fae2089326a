# A primary, two replicas and three Sentinels. See docs/replication.md.
#   PERIGEE_PASSWORD=$(openssl rand -hex 24) docker compose -f docker/compose.sentinel.yaml up
#
# Sentinel rewrites every configuration file as roles change, so each is written only at the first start, into a volume.
# The addresses are fixed because Docker stops resolving the name of a container that is down.
name: perigee-sentinel

x-environment: &environment
  PERIGEE_PASSWORD: ${PERIGEE_PASSWORD:?give the servers a password of letters and digits}
  FIRST_PRIMARY: 172.29.63.11

x-server: &server
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment: *environment
  restart: unless-stopped
  command:
    - sh
    - -ec
    - |
      if [ ! -e perigee.conf ]; then
        umask 077
        {
          echo "masterauth $$PERIGEE_PASSWORD"
          echo "min-replicas-to-write 1"
          echo "script-time-limit 8000"
          [ "$$(hostname -i)" = "$$FIRST_PRIMARY" ] || echo "replicaof $$FIRST_PRIMARY 6379"
        } > perigee.conf
      fi
      exec perigee perigee.conf

x-sentinel: &sentinel
  image: redis:8
  user: redis
  environment: *environment
  restart: unless-stopped
  command:
    - sh
    - -ec
    - |
      if [ ! -e sentinel.conf ]; then
        umask 077
        {
          echo "requirepass $$PERIGEE_PASSWORD"
          echo "sentinel monitor main $$FIRST_PRIMARY 6379 2"
          echo "sentinel auth-pass main $$PERIGEE_PASSWORD"
          echo "sentinel down-after-milliseconds main 10000"
        } > sentinel.conf
      fi
      exec redis-sentinel sentinel.conf

services:
  server-1:
    <<: *server
    networks: {default: {ipv4_address: 172.29.63.11}}
    volumes: ["server-1:/data"]
  server-2:
    <<: *server
    networks: {default: {ipv4_address: 172.29.63.12}}
    volumes: ["server-2:/data"]
  server-3:
    <<: *server
    networks: {default: {ipv4_address: 172.29.63.13}}
    volumes: ["server-3:/data"]
  sentinel-1:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.63.21}}
    volumes: ["sentinel-1:/data"]
  sentinel-2:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.63.22}}
    volumes: ["sentinel-2:/data"]
  sentinel-3:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.63.23}}
    volumes: ["sentinel-3:/data"]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.63.0/24
          ip_range: 172.29.63.128/25

volumes:
  server-1:
  server-2:
  server-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
