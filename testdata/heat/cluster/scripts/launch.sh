#!/bin/bash
NODE_TYPE=$node_type
NODE_METADATA='$node_metadata'
MASTER_ADDRESS=$master_address
JOIN_PHRASE=$join_phrase
SECURE_OVERLAY_ENABLED=${SECURE_OVERLAY_ENABLED:-$secure_overlay_enabled}
KUBERNETES_CONTAINER_RUNTIME=${KUBERNETES_CONTAINER_RUNTIME:-$kubernetes_container_runtime}
KUBECTL_VERSION=${KUBECTL_VERSION:-$kubectl_version}

echo "booting a ${NODE_TYPE} with ${KUBERNETES_CONTAINER_RUNTIME} and kubectl ${KUBECTL_VERSION}"
$notify
