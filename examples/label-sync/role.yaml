apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: baremetal-label-sync
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: baremetal-label-sync
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: baremetal-label-sync
subjects:
  - kind: ServiceAccount
    namespace: default
    name: baremetal-label-sync
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: default
  name: baremetal-label-sync
