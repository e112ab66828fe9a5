apiVersion: v1
kind: Service
metadata:
  name: graphtalk
  labels: {app.kubernetes.io/name: graphtalk}
spec:
  selector: {app.kubernetes.io/name: graphtalk}
  ports:
    - {name: http, port: 80, targetPort: http}
