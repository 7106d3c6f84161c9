# Which versions a node gets, and which it refuses.
defaults:
  node: single

a new node gets pinned downloads:
  expect:
    states: {kubelet_checksum: false, etcd_checksum: false, containerd_checksum: false, containerd_package: false}
    files:
      /var/lib/kubernetes/versions/containerd: {matches: ^2\.}

a node keeps what it has:
  commands: {'*/kube* --version': Kubernetes v1.34.1, '*/etcd --version': 'etcd Version: 3.6.4'}
  files:
    /usr/local/bin/kubelet: a program
    /usr/local/bin/etcd: a program
    /etc/systemd/system/etcd.service: '# Managed by gosalt'
    /var/lib/etcd/member: {dir: true}
  expect:
    packages: [containerd]
    files:
      /var/lib/kubernetes/versions/kube-apiserver: "1.34.1\n"
      /var/lib/kubernetes/versions/etcd: "3.6.4\n"
      /etc/kubernetes/addons/dns.yaml: {contains: 'coredns:v1.12.1'}
      /etc/systemd/system/kube-apiserver.service: {lacks: --encryption-provider-config}

a version has three numbers:
  set: {_param: {kubernetes_version: '1.36'}}
  expect: {error: must be like}

no minor version is skipped:
  set: {_param: {kubernetes_version: 1.36.4}}
  files: {/var/lib/kubernetes/versions/kube-apiserver: 1.34.3}
  expect: {error: without 1.35 between them}

nothing goes back:
  set: {_param: {kubernetes_etcd_version: 3.6.5}}
  files: {/var/lib/kubernetes/versions/etcd: 3.6.14}
  expect: {error: etcd cannot go back from 3.6.14 to 3.6.5}

etcd is patched before it leaves 3.5:
  set: {_param: {kubernetes_etcd_version: 3.6.5}}
  files: {/var/lib/kubernetes/versions/etcd: 3.5.21}
  expect: {error: must go to the last patch of 3.5}

etcd is recent:
  set: {_param: {kubernetes_etcd_version: 3.4.16}}
  expect: {error: must be 3.5 or later}

kubectl is near the cluster:
  set: {_param: {kubernetes_version: 1.36.4, kubectl_version: 1.34.3}}
  expect: {error: more than one minor version}

a worker is not ahead of the control plane:
  node: wrk01
  pillar: {kubernetes: {version: 1.36.4, members: {ctl01: {version: 1.35.0}}}}
  expect: {error: must not be newer}

nor more than three versions behind:
  node: wrk01
  pillar: {kubernetes: {version: 1.32.0, members: {ctl01: {version: 1.36.4}}}}
  expect: {error: is too old}

nor upgraded first:
  node: wrk01
  set: {_param: {kubernetes_version: 1.36.4}}
  files: {/var/lib/kubernetes/versions/kubelet: 1.35.0}
  commands: {'kubectl * /version': '{"major": "1", "minor": "35"}'}
  expect: {error: upgrade the control plane first}
