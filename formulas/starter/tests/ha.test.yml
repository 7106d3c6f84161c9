# These tests go with the cluster ha.
a control-plane node knows its peers:
  node: ctl01
  expect:
    pillar: {'gosalt:stage': 1}
    order: [etcd_service, kube-apiserver_service, apiserver_ready, addons_applied, kubelet-approver_service, kubelet_service]
    states: {ca_key: x509.pem_managed}
    files:
      /etc/systemd/system/etcd.service: {matches: '--initial-cluster=ctl01=https://\S+,ctl02=https://\S+,ctl03=https://'}
      /etc/kubernetes/workers: {contains: wrk01, lacks: ctl02}
      /etc/kubernetes/addons/bootstrap.yaml: {mode: '0600'}
    packages: [keepalived]

a worker gets the token and no key:
  node: wrk01
  expect:
    pillar:
      gosalt:stage: 2
      kubernetes:control_plane: null
      kubernetes:pki:ca:private_key: null
      _param:kubernetes_ca_private_key: null
    states: {etcd_service: false}
    files:
      /etc/kubernetes/pki/ca.key: false
      /etc/kubernetes/bootstrap.conf: {mode: '0600', contains: 'token:'}
      /etc/kubernetes/kubelet.yaml: {contains: 'serverTLSBootstrap: true'}
      /etc/systemd/system/pod-routes.service: {contains: ip route replace}

a load balancer can stand in for the moving address:
  node: ctl01
  set: {_param: {kubernetes_vip_enabled: false, kubernetes_api_address: api.example}}
  expect:
    packages: {keepalived: false}

joining can be closed:
  node: ctl01
  set: {_param: {kubernetes_bootstrap_enabled: false}}
  expect:
    files: {/etc/kubernetes/addons/bootstrap.yaml: false}

two nodes cannot share a subnet:
  node: wrk01
  pillar: {kubernetes: {node: {pod_subnet: 10.0.0.0/24}, members: {wrk01: {pod_subnet: 10.0.0.0/24}, wrk02: {pod_subnet: 10.0.0.0/24}}}}
  expect: {error: another node has the kubernetes_pod_subnet}
