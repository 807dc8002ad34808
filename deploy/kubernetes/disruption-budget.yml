apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: acs
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: acs
