{{- if .Values.nccl.test.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "mocknccl.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  # Rank 0's name must resolve as soon as its pod has an address.
  publishNotReadyAddresses: true
  selector:
    {{- include "mocknccl.selector" . | nindent 4 }}
  ports:
    - {name: rendezvous, port: {{ int .Values.nccl.test.rendezvousPort }}}
{{- end }}
