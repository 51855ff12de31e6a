terraform import baremetal_rescue.fix infra/r1n1
