# facegold on a server. docs/deployment.md is the manual; settings go into a file .env beside this one.

x-image: &image
  image: facegold
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: json-file
    options: {max-size: 20m, max-file: "5"}

x-product: &product
  <<: *image
  networks: [inside]
  environment:
    FACEGOLD_ADDRESS: https://${FACEGOLD_HOST:-localhost}:${FACEGOLD_PORT:-443}
    FACEGOLD_ACCEL_PREFIX: /protected/
    FACEGOLD_OFFLINE: "1"
    DATABASE_URL: postgres://facegold@postgres:5432/facegold
    DATABASE_PASSWORD_FILE: /srv/facegold/secrets/postgres-password
    REDIS_URL: redis://redis:6379/0
    REDIS_PASSWORD_FILE: /srv/facegold/secrets/redis-password
    FACEGOLD_IDLE_MINUTES: ${FACEGOLD_IDLE_MINUTES:-30}
    FACEGOLD_OIDC_ISSUER: ${FACEGOLD_OIDC_ISSUER:-}
    FACEGOLD_OIDC_CLIENT_ID: ${FACEGOLD_OIDC_CLIENT_ID:-}
    FACEGOLD_OIDC_SECRET: ${FACEGOLD_OIDC_SECRET:-}
    FACEGOLD_OIDC_NAME: ${FACEGOLD_OIDC_NAME:-}
  volumes:
    - data:/srv/facegold/data
    - models:/srv/facegold/models
    - secrets:/srv/facegold/secrets:ro
  # The scheduler migrates the database, and is healthy only after that.
  depends_on:
    scheduler: {condition: service_healthy}
  # Workers and the scheduler touch a file every five seconds.
  healthcheck: &health
    test: ["CMD-SHELL", 'find /srv/facegold/data/alive -name "*@$$(uname -n)@*" -mmin -1 | grep -q .']
    interval: 10s
    timeout: 5s
    retries: 3
    start_period: 10m

x-gpu: &gpu
  profiles: [gpu]
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: 1, capabilities: [gpu]}

services:
  setup:
    <<: *image
    build: .
    restart: "no"
    network_mode: none
    entrypoint: [python, -m, webapp.provision, /srv/facegold, "${FACEGOLD_HOST:-localhost}"]
    volumes:
      - secrets:/srv/facegold/secrets
      - tls:/srv/facegold/tls

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    logging: *logging
    networks: [inside]
    shm_size: 256m
    # The last two keep failed statements, and the values in them, out of the log.
    command: [postgres, -c, max_connections=200, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: facegold
      POSTGRES_DB: facegold
      POSTGRES_PASSWORD_FILE: /srv/facegold/secrets/postgres-password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/srv/facegold/secrets:ro
    depends_on:
      setup: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --port=5432, --username=facegold]

  redis:
    <<: *image
    image: redis:7-bookworm
    user: "10001:10001"
    networks: [inside]
    # Nothing is kept on disk: a message only wakes a worker, and the scheduler sends lost ones again.
    command: [redis-server, /srv/facegold/secrets/redis.conf, --port, "6379", --save, ""]
    volumes:
      - secrets:/srv/facegold/secrets:ro
    depends_on:
      setup: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /srv/facegold/secrets/redis-password) redis-cli -p 6379 ping | grep -q PONG"]

  scheduler:
    <<: *product
    command: [facegold, scheduler]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  web:
    <<: *product
    # It listens on no port. The way out is for the hospital's OIDC provider.
    networks: [inside, outside]
    command: [gunicorn, --config, /etc/facegold/gunicorn.conf.py, --bind, "unix:/srv/facegold/socket/web"]
    volumes:
      - data:/srv/facegold/data
      - models:/srv/facegold/models
      - secrets:/srv/facegold/secrets:ro
      - socket:/srv/facegold/socket
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --unix-socket, /srv/facegold/socket/web, "http://localhost/healthz"]

  # Niceness counts for nothing between containers; cpu_shares does. The web server has 1024.
  worker-quick:
    <<: *product
    command: [python, -m, workers, quick]
    cpu_shares: 256

  worker-media:
    <<: *product
    command: [python, -m, workers, media]
    cpu_shares: 256

  worker-engines:
    <<: *product
    command: [python, -m, workers, engines]
    cpu_shares: 128

  worker-training:
    <<: *product
    command: [python, -m, workers, training]
    cpu_shares: 2

  gpu-engines:
    <<: [*product, *gpu]
    command: [python, -m, workers, engines]
    cpu_shares: 128

  gpu-training:
    <<: [*product, *gpu]
    command: [python, -m, workers, training]
    cpu_shares: 2

  proxy:
    <<: *image
    networks: [outside]
    command: [nginx, -c, /etc/facegold/nginx.conf]
    ports: ["${FACEGOLD_PORT:-443}:8443"]
    volumes:
      - data:/srv/facegold/data:ro
      - tls:/srv/facegold/tls:ro
      - socket:/srv/facegold/socket
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --insecure, "https://127.0.0.1:8443/healthz"]

networks:
  inside: {internal: true}
  outside: {}

volumes:
  data: {}
  database: {}
  models: {}
  secrets: {}
  socket: {}
  tls: {}
