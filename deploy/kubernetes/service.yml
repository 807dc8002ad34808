apiVersion: v1
kind: Service
metadata:
  name: acs
spec:
  selector:
    app.kubernetes.io/name: acs
  ports:
    - name: http
      port: 80
      targetPort: http
