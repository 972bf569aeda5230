# nccl-tests under Kubeflow's MPI Operator, on two pretended nodes of four GPUs. The image is yours, unchanged: it has
# Open MPI, sshd as the operator needs it, and nccl-tests built with MPI=1. No nvidia.com/gpu is requested.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: nccl-tests
spec:
  slotsPerWorker: 4
  runPolicy:
    cleanPodPolicy: Running
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: launcher
              image: your-image
              # Ranks start through ssh and do not inherit their pod's variables, so mpirun sets them.
              command:
                - mpirun
                - --allow-run-as-root
                - --bind-to
                - none
                - -np
                - "8"
                - -x
                - "LD_PRELOAD=/opt/mocknccl/lib/libnccl.so.2:\
                  /opt/mocknccl/lib/libcudart.so.13:\
                  /opt/mocknccl/lib/libcudart.so.12:\
                  /opt/mocknccl/lib/libcuda.so.1:\
                  /opt/mocknccl/lib/libmocknccl-clock.so"
                - -x
                - MOCK_NCCL_PROFILE=h100
              args: [all_reduce_perf, -b, 1K, -e, 16M, -f, "4"]
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            - name: worker
              image: your-image
              volumeMounts:
                - {name: mocknccl, mountPath: /opt/mocknccl, readOnly: true}
          volumes:
            - {name: mocknccl, emptyDir: {}}
          initContainers:
            - name: mocknccl
              image: mocknccl:0.1.0
              command: [cp, -R, /opt/mocknccl/., /volume]
              volumeMounts:
                - {name: mocknccl, mountPath: /volume}
