apiVersion: v1
kind: Service
metadata:
  name: graphtalk-redis
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: graphtalk-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: graphtalk-redis
spec:
  serviceName: graphtalk-redis
  selector:
    matchLabels: {app.kubernetes.io/name: graphtalk-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: graphtalk-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4-alpine
          # A full Redis should refuse a turn, not forget a booking.
          args: [redis-server, --appendonly, "yes", --maxmemory, 768mb, --maxmemory-policy, noeviction]
          ports:
            - {name: redis, containerPort: 6379}
          # Rewriting the log forks, which can double the memory in use.
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 2Gi}
          livenessProbe:
            tcpSocket: {port: redis}
          readinessProbe:
            exec: {command: [redis-cli, -e, ping]}
            periodSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
