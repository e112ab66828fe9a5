apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: graphtalk
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: graphtalk}
