{{- if .Values.nccl.test.enabled }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "mocknccl.metadata" . | nindent 2 }}
data:
  token: {{ randAlphaNum 32 | b64enc | quote }}
{{- end }}
