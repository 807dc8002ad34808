# Put POSTGRES_PASSWORD and ACS_ADMIN_TOKEN in deploy/.env (`openssl rand -hex 24` makes either), then:
#   docker compose -f deploy/compose.yml up -d
#   docker compose -f deploy/compose.yml logs acs    # shows the set-up link
services:
  acs:
    image: agent-context-sync
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Passes on every ACS_ setting in the file.
    env_file: .env
    environment:
      ACS_DATABASE_URL: postgres://acs:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}@postgres/acs
    ports:
      # Put a proxy that speaks HTTPS in front of this.
      - "127.0.0.1:3000:3000"
    volumes:
      - acs-data:/data
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    init: true
    stop_grace_period: 40s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: acs
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket alone.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=acs"]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  acs-data:
  postgres-data:
