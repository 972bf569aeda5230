# A master and three workers run expert-parallel dispatch and combine. They meet through MASTER_ADDR, RANK and
# WORLD_SIZE, and each pod is a pretended node, by its host name.
#
#   kubectl create secret generic moe --from-literal=MOCK_NCCL_TOKEN="$(openssl rand -hex 16)"
#   kubectl apply -f master-worker.yaml
#   kubectl wait --for=condition=Complete job/moe-master job/moe-worker
#   kubectl logs job/moe-master
apiVersion: v1
kind: ConfigMap
metadata:
  name: moe
data:
  MASTER_ADDR: moe-master
  MASTER_PORT: "29500"
  WORLD_SIZE: "4"
  LOCAL_RANK: "0"
  MOCK_NCCL_PROFILE: h100
  LD_PRELOAD: /opt/mocknccl/lib/libnccl.so.2:/opt/mocknccl/lib/libmocknccl-clock.so
---
apiVersion: v1
kind: Service
metadata:
  name: moe-master
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: moe, role: master}
  ports:
    - {name: rendezvous, port: 29500}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: moe-master
spec:
  completionMode: Indexed
  completions: 1
  parallelism: 1
  backoffLimitPerIndex: 0
  template:
    metadata:
      labels: {app: moe, role: master}
    spec:
      restartPolicy: Never
      shareProcessNamespace: true
      containers:
        - name: rank
          image: mocknccl:0.1.0
          command: [mock-coll-perf]
          args: [moe, --num-tokens, "128", --hidden, "2048", --num-topk, "4", --num-experts, "32"]
          env:
            - {name: RANK, value: "0"}
          envFrom:
            - configMapRef: {name: moe}
            - secretRef: {name: moe}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: moe-worker
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 0
  template:
    metadata:
      labels: {app: moe, role: worker}
    spec:
      restartPolicy: Never
      shareProcessNamespace: true
      containers:
        - name: rank
          image: mocknccl:0.1.0
          # A Job counts from 0, and the workers from 1.
          command: [sh, -c, 'RANK=$((JOB_COMPLETION_INDEX + 1)) exec "$0" "$@"', mock-coll-perf]
          args: [moe, --num-tokens, "128", --hidden, "2048", --num-topk, "4", --num-experts, "32"]
          envFrom:
            - configMapRef: {name: moe}
            - secretRef: {name: moe}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
