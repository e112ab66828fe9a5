apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: graphtalk
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: graphtalk}
  endpoints:
    - port: http
      interval: 15s
      authorization:
        credentials: {name: graphtalk, key: GRAPHTALK_API_KEY}
