# PERIGEE_PASSWORD=a-long-random-password docker compose -f docker/compose.yaml up
services:
  perigee:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: perigee
    environment:
      PERIGEE_PASSWORD: ${PERIGEE_PASSWORD:?give Perigee a password}
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - data:/data
    restart: unless-stopped

volumes:
  data:
