apiVersion: 1
providers:
  - name: graphtalk
    type: file
    options:
      path: /etc/grafana/dashboards
