{%- set bootstrap = pillar.kubernetes.bootstrap -%}
# The token with which a new worker asks for its first certificate. It works only once it has been given an expiry.
apiVersion: v1
kind: Secret
metadata: {name: bootstrap-token-{{ bootstrap.id }}, namespace: kube-system}
type: bootstrap.kubernetes.io/token
stringData:
  token-id: {{ bootstrap.id | string | json }}
  token-secret: {{ bootstrap.secret | string | json }}
