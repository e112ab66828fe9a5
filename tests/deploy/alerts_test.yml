# For `promtool test rules`: a healthy server for an hour, and then every fault at once.
rule_files: [../../docker/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="graphtalk"}', values: 1x60 0x60}
      - {series: 'graphtalk_refusals_total{reason="store_unavailable"}', values: 0x60 0+5x60}
      - {series: 'graphtalk_refusals_total{reason="overload"}', values: 0x60 0+5x60}
      - {series: 'graphtalk_http_requests_total{status="200"}', values: 0+10x120}
      - {series: 'graphtalk_http_requests_total{status="500"}', values: _x95 1x25}
      - {series: 'graphtalk_turn_duration_seconds_bucket{le="0.01"}', values: 0+10x60 600x60}
      - {series: 'graphtalk_turn_duration_seconds_bucket{le="1"}', values: 0+10x120}
      - {series: 'graphtalk_turn_duration_seconds_bucket{le="+Inf"}', values: 0+10x120}
      - {series: 'graphtalk_turn_duration_seconds_count{model="town"}', values: 0+10x120}
      - {series: 'graphtalk_fallbacks_total{model="town"}', values: 0+1x60 60+9x60}
      - {series: 'graphtalk_actions_total{status="confirmed"}', values: 0+1x120}
      - {series: 'graphtalk_actions_total{status="unknown"}', values: 0x95 1x25}
    promql_expr_test:
      - eval_time: 59m
        expr: ALERTS
        exp_samples: []
      - eval_time: 100m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="GraphtalkDown"}', value: 1}
          - {labels: '{alertname="GraphtalkStoreUnavailable"}', value: 1}
          - {labels: '{alertname="GraphtalkErrors"}', value: 1}
          - {labels: '{alertname="GraphtalkOverloaded"}', value: 1}
          - {labels: '{alertname="GraphtalkSlow"}', value: 1}
          - {labels: '{alertname="GraphtalkNotUnderstanding"}', value: 1}
          - {labels: '{alertname="GraphtalkBookingsInDoubt"}', value: 1}
  # A crash left a booking unknown before this server was first scraped, and it is settled half an hour later.
  - interval: 1m
    input_series:
      - {series: 'up{job="graphtalk"}', values: 1x60}
      - {series: 'graphtalk_actions_total{status="unknown"}', values: 1x60}
      - {series: 'graphtalk_actions_in_doubt', values: 1x30 0x30}
    promql_expr_test:
      - eval_time: 29m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="GraphtalkBookingsInDoubt"}', value: 1}
      - eval_time: 35m
        expr: ALERTS
        exp_samples: []
