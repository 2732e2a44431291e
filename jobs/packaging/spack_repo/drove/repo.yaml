repo:
  namespace: drove
  api: v2.0
