{{- $files := include "mocknccl.files" . | fromJson }}
{{- if and .Values.nccl.test.enabled $files }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "mocknccl.metadata" . | nindent 2 }}
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
