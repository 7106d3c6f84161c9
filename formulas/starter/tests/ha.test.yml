# These tests go with the cluster ha.
a control-plane node knows its peers:
  node: ctl01
  expect:
    pillar: {'gosalt:stage': 1}
    order: [etcd_service, kube-apiserver_service, apiserver_ready, addons_applied, kubelet-approver_service, kubelet_service]
    states: {ca_key: x509.pem_managed}
    files:
      /etc/kubernetes/etcd.env: {matches: 'ETCD_INITIAL_CLUSTER=ctl01=https://\S+,ctl02=https://\S+,ctl03=https://'}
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
      /usr/local/bin/pod-routes: {contains: ip route replace}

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

a node that leaves restarts nothing of the others:
  node: ctl01
  before: {pillar: {kubernetes_step: {leaving: null}}}
  pillar: {kubernetes_step: {leaving: ctl03}}
  expect:
    states: [control_plane_is_odd]
    restarts: {etcd: false, kube-apiserver: false, keepalived: reload, pod-routes: reload}

a node that has left stops:
  node: ctl01
  sls: [kubernetes.retired]
  pillar: {kubernetes_step: {leaving: ctl01}}
  files: {/etc/kubernetes/pki/ca.key: a key}
  expect:
    files: {/var/lib/kubernetes/removed: true, /etc/kubernetes/pki/ca.key: false}

only by the orchestration:
  node: ctl01
  sls: [kubernetes.retired]
  expect: {error: use gosalt orchestrate kubernetes.remove}

and stays out:
  node: ctl01
  files: {/var/lib/kubernetes/removed: ''}
  expect: {error: this node was removed}

only a rotation replaces an authority:
  node: wrk01
  files:
    /etc/kubernetes/pki/ca.crt: "-----BEGIN CERTIFICATE-----\nb2xk\n-----END CERTIFICATE-----\n"
  expect: {error: run gosalt orchestrate kubernetes.rotate}

a worker trades its certificates in a rotation:
  node: wrk01
  pillar: {kubernetes_step: {rotation: sign}}
  expect:
    order: [ca_certificate, kubelet_reissued, kubelet_service]
