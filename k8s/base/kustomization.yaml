apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
  - network-policy.yaml
  - service-monitor.yaml
  - redis.yaml
configurations:
  - name-references.yaml
secretGenerator:
  # The server refuses to start on a blank key, so none runs on a published one. Replace it in your overlay.
  - name: graphtalk
    literals:
      - GRAPHTALK_API_KEY=" "
configMapGenerator:
  - name: graphtalk
    literals:
      - REDIS_URL=redis://graphtalk-redis:6379
      - GRAPHTALK_DEVICE=cpu
