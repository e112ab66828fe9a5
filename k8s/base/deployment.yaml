apiVersion: apps/v1
kind: Deployment
metadata:
  name: graphtalk
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: graphtalk}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: graphtalk}
    spec:
      # The Service would otherwise set GRAPHTALK_PORT to tcp://…, which is also the variable of --port.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: graphtalk}
      containers:
        - name: graphtalk
          image: graphtalk:0.1.0
          envFrom:
            - configMapRef: {name: graphtalk}
            - secretRef: {name: graphtalk}
          ports:
            - {name: http, containerPort: 8000}
          # A worker uses one core. A CPU limit would only add throttling to its latency.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Requests still arrive for a moment after a pod is told to stop.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
