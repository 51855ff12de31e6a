# Each target installs the tools that it needs. See lab/README.md.

LAB := go run ./lab
# Tests mostly wait for Ironic, so more of them run at once than there are cores.
TEST_FLAGS ?= -timeout 60m -parallel 10 -p 3
# The slowest packages start first, so that the others run beside them and not after them.
PACKAGES := ./lab/acceptance ./internal/simulate ./...

VERSION ?= 0.3.0
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
# What `make dist` builds: a list such as linux_arm64,darwin_arm64, or all.
PLATFORMS ?= $(PLATFORM)
GORELEASER ?= $$($(LAB) tool goreleaser)
LINK_FLAGS = -ldflags '-s -w -X main.version=$(VERSION)'
PLUGINS = $(HOME)/.terraform.d/plugins

.PHONY: build install dist demo unit test test-all lint lab-up lab-down

build:
	go build $(LINK_FLAGS) -o bin/ . ./cmd/baremetal

# The command goes where Go puts programs: into GOBIN, or else ~/go/bin.
install: build
	go install $(LINK_FLAGS) ./cmd/baremetal
	for registry in registry.terraform.io registry.opentofu.org; do \
	  folder="$(PLUGINS)/$$registry/terraformproviderbaremetal/baremetal/$(VERSION)/$(PLATFORM)"; \
	  mkdir -p "$$folder" && cp -f bin/terraform-provider-baremetal "$$folder/terraform-provider-baremetal_v$(VERSION)" || exit 1; \
	done

# GoReleaser has no flag that chooses a release's platforms, so it reads an edited copy of its configuration.
dist:
	goreleaser="$(GORELEASER)" && \
	sed '$(if $(filter all,$(PLATFORMS)),,s/targets: .*/targets: [$(PLATFORMS)]/)' .goreleaser.yml | \
	  VERSION=$(VERSION) "$$goreleaser" release --config - --snapshot --clean --skip=sign

demo:
	$(LAB) demo

# With -short, the property tests try a fifth of their cases. `make test` tries them all.
UNIT_FLAGS ?= -short
# A test whose name ends in _Long runs only in `make test-all`.
WITHOUT_LONG := -skip '_Long$$'

# The simulator's histories take a minute, so they are left to `make test`.
unit:
	go test $(UNIT_FLAGS) $(WITHOUT_LONG) $(filter-out %/simulate,$(shell go list ./internal/...)) ./provider/... ./cmd/...

test:
	$(LAB) prepare
	go test $(TEST_FLAGS) $(WITHOUT_LONG) $(PACKAGES)

test-all:
	$(LAB) prepare
	go test $(TEST_FLAGS) $(PACKAGES)

include simulate.mk site.mk

.PHONY: test-faults test-real bench

# The soak prints its seed. With 0 it picks a new one.
SOAK_SEED ?= 0
SOAK_ROUNDS ?= 20

test-faults:
	go test ./lab/acceptance -count 1 -timeout 2h -parallel 6 -run TestFaultSweep -sweep-cli
	go test ./lab/acceptance -count 1 -timeout 2h -v -run TestSoak -soak $(SOAK_ROUNDS) -soak-seed $(SOAK_SEED)

test-real:
	go run ./lab/real

# ROWS chooses among plan, claims, label, small-plan, status, growth, bind, polls, lifecycle, operations and boots. Flags may come before them.
bench:
	go run ./lab/bench $(ROWS)

lint:
	go vet ./...
	linter=$$($(LAB) tool golangci-lint) && "$$linter" run ./...
	goreleaser="$(GORELEASER)" && "$$goreleaser" check
	actionlint=$$($(LAB) tool actionlint) && "$$actionlint" .github/workflows/*.yml

.PHONY: docs docs-check snapshot snapshot-schema snapshot-state unreleased

docs:
	tools/docs.sh

docs-check:
	tools/docs.sh check

# Records what VERSION offers and writes, for the tests to hold every later version to.
snapshot: snapshot-schema snapshot-state

snapshot-schema: unreleased
	go test ./provider -count 1 -run TestSchemaKeepsWhatEarlierVersionsHad -snapshot '$(VERSION)'

snapshot-state: unreleased
	go test ./lab/acceptance -count 1 -run TestEarlierVersionsStatePlansNoChange -snapshot '$(VERSION)'

unreleased:
	@test -z "$$(git tag --list 'v$(VERSION)')" || { echo 'v$(VERSION) is released, so its snapshots stay. Set VERSION to the next one.'; exit 1; }

lab-up:
	$(LAB) up

lab-down:
	$(LAB) down
