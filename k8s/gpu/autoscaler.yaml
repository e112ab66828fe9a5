apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: graphtalk
spec:
  # Each pod takes a whole GPU. Raise these to the number that you have.
  minReplicas: 1
  maxReplicas: 1
