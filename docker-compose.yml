# (umask 077; set -C; docker/make-env.sh > .env) && docker compose up --build --detach
name: rookery

x-rookery: &rookery
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-store: &store
  S3_BUCKET: rookery
  S3_ACCESS_KEY_ID: ${S3_ACCESS_KEY_ID:?make .env as docker/make-env.sh says}
  S3_SECRET_ACCESS_KEY: ${S3_SECRET_ACCESS_KEY:?}

x-settings: &settings
  <<: *store
  S3_ENDPOINT: http://store:3900
  S3_REGION: garage
  DATABASE_URL: postgres://rookery_api:${API_PASSWORD:?}@postgres:5432/rookery
  REDIS_URL: redis://:${VALKEY_PASSWORD:?}@valkey:6379
  ROOKERY_SECRET_KEY: ${ROOKERY_SECRET_KEY:?}
  ROOKERY_PUBLIC_URL: ${ROOKERY_PUBLIC_URL:-http://127.0.0.1:4100}

x-as-owner: &as-owner
  DATABASE_URL: postgres://rookery_owner:${OWNER_PASSWORD:?}@postgres:5432/rookery

x-role: &role
  <<: *rookery
  restart: unless-stopped
  stop_grace_period: 30s
  # Further settings, such as those of sign-in and the judge.
  env_file: [{ path: rookery.env, required: false }]
  environment: *settings
  depends_on:
    migrate: { condition: service_completed_successfully }
    init-store: { condition: service_completed_successfully }
    valkey: { condition: service_healthy }

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 12

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, jit=off, -c, max_connections=200]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?}
      API_PASSWORD: ${API_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql
      - ./docker/init-postgres.sql:/docker-entrypoint-initdb.d/rookery.sql:ro
    healthcheck:
      <<: *checks
      # By TCP, which is closed until the first start's scripts have run.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    # Nothing is saved: the outbox in Postgres refills the queues.
    command:
      - valkey-server
      - --requirepass
      - ${VALKEY_PASSWORD:?}
      - --maxmemory-policy
      - noeviction
      - --save
      - ''
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?}
    healthcheck:
      <<: *checks
      test: [CMD, valkey-cli, -e, ping]

  store:
    image: dxflrs/garage:v2.2.0
    restart: unless-stopped
    environment:
      GARAGE_RPC_SECRET: ${GARAGE_RPC_SECRET:?}
      GARAGE_ADMIN_TOKEN: ${GARAGE_ADMIN_TOKEN:?}
    volumes:
      - store:/var/lib/garage
      - ./docker/garage.toml:/etc/garage.toml:ro
    healthcheck:
      <<: *checks
      test: [CMD, /garage, status]

  init-store:
    <<: *rookery
    entrypoint: [node, docker/init-store.mjs]
    environment:
      <<: *store
      GARAGE_ADMIN_URL: http://store:3903
      GARAGE_ADMIN_TOKEN: ${GARAGE_ADMIN_TOKEN:?}
    depends_on:
      store: { condition: service_healthy }

  migrate:
    <<: *rookery
    command: [migrate]
    environment: *as-owner
    depends_on:
      postgres: { condition: service_healthy }

  # For `backup` and `restore`, which need the database's owner. `up` does not start it.
  owner:
    <<: *rookery
    profiles: [tools]
    command: [--help]
    environment:
      <<: [*as-owner, *settings]
    depends_on:
      postgres: { condition: service_healthy }
      init-store: { condition: service_completed_successfully }

  api:
    <<: *role
    command: [api]
    ports: ['127.0.0.1:4100:4100']
    healthcheck:
      <<: *checks
      test:
        - CMD
        - node
        - -e
        - "fetch('http://127.0.0.1:4100/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"

  worker:
    <<: *role
    command: [worker]
    healthcheck:
      <<: *checks
      test:
        - CMD
        - node
        - -e
        - "fetch('http://127.0.0.1:9464/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"

volumes:
  postgres:
  store:
