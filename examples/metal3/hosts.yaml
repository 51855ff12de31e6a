# A shortened export, to show the shape. Replace it with your own.
apiVersion: v1
kind: List
items:
  - apiVersion: metal3.io/v1alpha1
    kind: BareMetalHost
    metadata:
      namespace: metal3
      name: worker
      labels:
        example.com/rack: r1
      annotations:
        baremetalhost.metal3.io/detached: ""
    spec:
      online: true
      bootMACAddress: "52:54:00:00:00:01"
      bmc:
        address: redfish-virtualmedia://192.0.2.11/redfish/v1/Systems/1
        credentialsName: worker-bmc
      image:
        url: http://192.0.2.1/debian.qcow2
        checksum: http://192.0.2.1/debian.qcow2.sha256sum
        checksumType: sha256
      userData:
        name: worker-user-data
    status:
      operationalStatus: detached
      provisioning:
        state: provisioned
        rootDeviceHints:
          deviceName: /dev/sdb
  - apiVersion: metal3.io/v1alpha1
    kind: BareMetalHost
    metadata:
      namespace: metal3
      name: spare
      annotations:
        baremetalhost.metal3.io/detached: ""
        inspect.metal3.io: disabled
    spec:
      online: false
      bootMACAddress: "52:54:00:00:00:02"
      bmc:
        address: redfish-virtualmedia://192.0.2.12/redfish/v1/Systems/1
        credentialsName: spare-bmc
    status:
      operationalStatus: detached
      provisioning:
        state: available
