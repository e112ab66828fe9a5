# A generated secret's name ends in a hash, and kustomize does not know that a ServiceMonitor refers to it.
nameReference:
  - kind: Secret
    fieldSpecs:
      - kind: ServiceMonitor
        path: spec/endpoints/authorization/credentials/name
