# Headlamp, the Kubernetes project's web interface. Its account has no rights: each user brings a token.
apiVersion: v1
kind: ServiceAccount
metadata: {name: dashboard, namespace: kube-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dashboard, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: dashboard}}
  template:
    metadata: {labels: {k8s-app: dashboard}}
    spec:
      serviceAccountName: dashboard
      containers:
        - name: headlamp
          image: {{ addon.image | json }}
          args: [-in-cluster, -plugins-dir=/headlamp/plugins]
          readinessProbe: {httpGet: {path: /, port: 4466}}
          securityContext:
            runAsUser: 100
            runAsGroup: 101
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: dashboard, namespace: kube-system}
spec:
  selector: {k8s-app: dashboard}
  ports: [{port: 80, targetPort: 4466}]
