terraform import baremetal_namespace.web web
