apiVersion: apps/v1
kind: Deployment
metadata:
  name: graphtalk
spec:
  # A new pod could wait for ever for a spare GPU.
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: graphtalk
          resources:
            requests: {memory: 2Gi}
            limits: {memory: 4Gi, nvidia.com/gpu: 1}
