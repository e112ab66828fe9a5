# The service, Redis, Prometheus and Grafana, published on this machine's loopback only. See docs/operations.md.
name: graphtalk

services:
  graphtalk:
    build:
      context: .
      dockerfile: docker/Dockerfile
    image: graphtalk:0.1.0
    pull_policy: build
    env_file:
      - path: .env
        required: false
    environment:
      REDIS_URL: redis://redis:6379
      GRAPHTALK_API_KEY: ${GRAPHTALK_API_KEY:-}
    ports:
      - 127.0.0.1:8000:8000
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      redis:
        condition: service_healthy

  redis:
    image: redis:7.4-alpine
    # A full Redis should refuse a turn, not forget a booking.
    command: [redis-server, --appendonly, "yes", --maxmemory, 768mb, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    configs:
      - source: api-key
        target: /etc/prometheus/api-key
    volumes:
      - ./docker/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./docker/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    # Anyone may look and nobody may log in, so there is no default password to forget.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/graphtalk.json
    volumes:
      - ./docker/grafana/datasource.yml:/etc/grafana/provisioning/datasources/graphtalk.yml:ro
      - ./docker/grafana/provider.yml:/etc/grafana/provisioning/dashboards/graphtalk.yml:ro
      - ./docker/grafana/dashboard.json:/etc/grafana/dashboards/graphtalk.json:ro
    ports:
      - 127.0.0.1:3000:3000
    restart: unless-stopped

configs:
  # /metrics needs the key too. A server that has none ignores the one that it is sent.
  api-key:
    content: ${GRAPHTALK_API_KEY:-none}

volumes:
  redis:
  prometheus:
