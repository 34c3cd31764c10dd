APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
GOLANGCI_LINT_VERSION := 2.12.2
NODE_COT_VERSION := 12.23.0
TYPESCRIPT_VERSION := 5.9.3
FUZZTIME ?= 10s
TARGETS ?= linux-amd64 linux-arm64 linux-armv6 darwin-amd64 darwin-arm64 windows-amd64

# Only the race detector needs a C compiler.
export CGO_ENABLED := $(if $(filter 1,$(RACE)),1,0)
export PATH := $(CURDIR)/bin:$(PATH)

.PHONY: build test lint types apidiff nodecot proto specs soak bench fuzz dist clean

build:
	go build -o posse-node ./cmd/posse-node

# Simulations make much garbage and keep little, so collecting less often saves time.
GO_TEST := GOGC=400 go test

# These run each crew on a virtual clock, in one goroutine, where the race detector only costs time.
SIMULATED := ./internal/sim/... ./internal/crew ./internal/mail/client

# Many tests wait on other processes, so three packages run at once. RACE=1 adds the race detector.
test:
ifeq ($(RACE),1)
	$(GO_TEST) $(SIMULATED)
	go test -p 3 -race -timeout 20m $(filter-out $(shell go list $(SIMULATED)),$(shell go list ./...))
else
	$(GO_TEST) -p 3 ./...
endif

lint: types
	@golangci-lint version --short 2>/dev/null | grep -qxF $(GOLANGCI_LINT_VERSION) || \
		GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
	env golangci-lint run --allow-serial-runners ./...

# Checks the JSDoc types of the page's scripts. Needs npm.
types:
	npx --yes --package typescript@$(TYPESCRIPT_VERSION) tsc --project cmd/posse-node/internal/web

# Checks that nothing which the release exports has changed. Needs its commit in the history.
apidiff:
	GOBIN="$(CURDIR)/bin" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
	.ci/apidiff a0c4efe

# Checks what TAK is sent against another's parser. Needs npm.
nodecot:
	npm install --prefix bin/node-cot --ignore-scripts --no-audit --no-fund @tak-ps/node-cot@$(NODE_COT_VERSION)
	POSSE_NODE_COT="$(CURDIR)/bin/node-cot" go test -count 1 -run NodeCoT ./cmd/posse-node/internal/cot

# Needs protoc.
proto:
	go build -o bin/ google.golang.org/protobuf/cmd/protoc-gen-go
	cd mvds/internal/pb && protoc --go_out=. --go_opt=paths=source_relative mvds.proto

# Needs Java, and TLA2TOOLS=path/to/tla2tools.jar.
specs:
	specs/check "$(TLA2TOOLS)"

soak:
	$(GO_TEST) ./internal/sim/storm -run TestStorms -seeds 10000 -timeout 0

bench:
	go run ./internal/sim/bench -plots docs
	go test -run '^$$' -bench . -benchtime 5s -timeout 0 ./...

# Runs every fuzz target in turn, for FUZZTIME each.
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' . | sed 's/:func / /' | \
	while read -r file target; do \
		echo "$$target in $$(dirname $$file)"; \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$(dirname $$file) || exit; \
	done

dist:
	packaging/dist $(TARGETS)

clean:
	rm -rf posse-node bin dist
