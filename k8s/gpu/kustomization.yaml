apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
images:
  - {name: graphtalk, newTag: 0.1.0-cuda}
configMapGenerator:
  - name: graphtalk
    behavior: merge
    literals:
      - GRAPHTALK_DEVICE=cuda
patches:
  - path: autoscaler.yaml
  - path: deployment.yaml
