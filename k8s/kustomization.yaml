# Postgres, Redis and the store are yours to provide. docs/operating/deployment.md names the two secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rookery

labels:
  - pairs: { app.kubernetes.io/name: rookery }
    includeSelectors: true

images:
  - name: rookery
    newName: registry.example.com/rookery
    newTag: 0.1.0

configMapGenerator:
  - name: rookery
    literals:
      - ROOKERY_PUBLIC_URL=https://rookery.example.com
      # The addresses that the ingress controller's pods may have.
      - ROOKERY_TRUSTED_PROXIES=10.0.0.0/8
      - S3_BUCKET=rookery
      - S3_REGION=us-east-1

resources:
  - migrate.yaml
  - api.yaml
  - worker.yaml
  - scaling.yaml
  - network-policy.yaml
  - ingress.yaml

patches:
  - path: restricted-pod.yaml
    target: { kind: Deployment|Job }
