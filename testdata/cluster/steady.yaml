# A Service that can lose any one node without losing a request.
apiVersion: apps/v1
kind: Deployment
metadata: {name: steady}
spec:
  replicas: 2
  selector: {matchLabels: {app: steady}}
  template:
    metadata: {labels: {app: steady}}
    spec:
      tolerations: [{key: node-role.kubernetes.io/control-plane}]
      terminationGracePeriodSeconds: 6
      containers:
        - name: web
          image: localhost/busybox:1
          args: ['mkdir /www; echo hello >/www/index.html; exec httpd -f -h /www']
          readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 2, timeoutSeconds: 10}
---
apiVersion: v1
kind: Service
metadata: {name: steady}
spec:
  clusterIP: 10.96.0.80
  selector: {app: steady}
  ports: [{port: 80}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: steady}
spec:
  selector: {matchLabels: {app: steady}}
  minAvailable: 1
