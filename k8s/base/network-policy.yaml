# Outgoing traffic is left open, since --action-url may be anywhere.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: graphtalk
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: graphtalk}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {graphtalk-client: "true"}
      ports:
        - port: http
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: graphtalk-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: graphtalk-redis}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: graphtalk}
      ports:
        - port: redis
