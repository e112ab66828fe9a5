groups:
  - name: graphtalk
    rules:
      - alert: GraphtalkDown
        expr: up{job="graphtalk"} == 0 or absent(up{job="graphtalk"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A server cannot be scraped. Check that it runs, and that Prometheus has its API key.

      - alert: GraphtalkStoreUnavailable
        expr: sum(rate(graphtalk_refusals_total{reason="store_unavailable"}[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Requests get 503. The log says whether the store is down, full or read-only.

      - alert: GraphtalkErrors
        # A route's first 500 starts a new series, which shows no increase.
        expr: |
          sum(increase(graphtalk_http_requests_total{status="500"}[10m])) > 0
            or sum(graphtalk_http_requests_total{status="500"} unless graphtalk_http_requests_total offset 10m) > 0
        labels: {severity: warning}
        annotations:
          summary: A request got 500. Its traceback is in the log, under its request id.

      - alert: GraphtalkOverloaded
        expr: sum(rate(graphtalk_refusals_total{reason="overload"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Requests get 429. Add workers or replicas.

      - alert: GraphtalkSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(graphtalk_turn_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One turn in a hundred takes over 250 ms. The dashboard shows the stage.

      - alert: GraphtalkNotUnderstanding
        expr: |
          sum by (model) (increase(graphtalk_fallbacks_total[30m]))
            / (sum by (model) (increase(graphtalk_turn_duration_seconds_count[30m])) > 50) > 0.3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} falls back on over 30% of turns. Check that the KB is the right one."

      - alert: GraphtalkBookingsInDoubt
        expr: |
          max(graphtalk_actions_in_doubt) > 0
            or sum(increase(graphtalk_actions_total{status=~"failed|unknown"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: An action failed or is unknown. Look up those of GET /actions?type=all&status=unknown, and settle each with PATCH.
