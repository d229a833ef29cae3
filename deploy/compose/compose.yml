# Copy tiergate.env.example to tiergate.env, fill it in, then: docker compose up -d --build
name: tiergate

services:
  tiergate:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    env_file: tiergate.env
    environment:
      REDIS_URL: redis://redis:6379
      TIERGATE_LISTEN: ":8080"
    ports:
      - 127.0.0.1:8080:8080 # for a proxy or tunnel that ends TLS
      - 127.0.0.1:8081:8081 # the dashboard and metrics, once tiergate.env turns them on
    networks: [default, queue]
    depends_on:
      redis: {condition: service_healthy}
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  redis:
    image: redis:7.4-alpine
    # An acknowledged webhook exists only here, so no key may be evicted.
    command: [redis-server, --appendonly, "yes", --appendfsync, everysec, --maxmemory-policy, noeviction]
    networks: [queue]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

networks:
  queue: {internal: true}

volumes:
  redis:
