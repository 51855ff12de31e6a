# The simulator. See internal/simulate/README.md.

.PHONY: test-sim test-mutants golden-traces

# Each of SIM_JOBS processes plays histories from fresh seeds, for SIM_TIME or until it has played SIM_HISTORIES.
SIM_JOBS ?= 2
SIM_HISTORIES ?= 0
SIM_TIME ?= $(if $(filter 0,$(SIM_HISTORIES)),1m,0)
SIM_FLAGS ?=

test-sim:
	go test -c -o bin/simulate.test ./internal/simulate
	cd internal/simulate && seq $(SIM_JOBS) | xargs -P $(SIM_JOBS) -I{} ../../bin/simulate.test \
	  -test.run TestSearch -test.v -test.timeout 24h -for $(SIM_TIME) -histories $(SIM_HISTORIES) $(SIM_FLAGS)

# MUTANTS is a regular expression for the names in internal/simulate/testdata/mutants.
MUTANTS ?= .

test-mutants:
	go test ./internal/simulate -count 1 -timeout 2h -v -run 'TestEveryMutantIsNoticed/$(MUTANTS)' -mutants

golden-traces:
	go test ./internal/simulate -count 1 -run GoldenTraces -update
