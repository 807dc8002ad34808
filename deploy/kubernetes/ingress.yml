# Publishes the webhook alone. Allow bodies of 25 MB in your ingress controller.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: acs
spec:
  tls:
    - hosts: [acs.example.com]
      secretName: acs-tls
  rules:
    - host: acs.example.com
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: acs
                port:
                  name: http
