{%- set bootstrap = pillar.kubernetes.bootstrap -%}
# The token with which a new worker asks for its first certificate.
apiVersion: v1
kind: Secret
metadata: {name: bootstrap-token-{{ bootstrap.id }}, namespace: kube-system}
type: bootstrap.kubernetes.io/token
stringData:
  token-id: {{ bootstrap.id | string | json }}
  token-secret: {{ bootstrap.secret | string | json }}
  usage-bootstrap-authentication: "true"
