# Without cgo, fleet is one static file and starts sooner.
BUILD := CGO_ENABLED=0 go build
TESTFLAGS ?=
BENCHFLAGS ?=
CHAOSFLAGS ?=

.PHONY: build install test demo screenshot bench chaos soak docs fixture dist lint cross fuzz clean

build:
	$(BUILD) -o bin/ ./cmd/...

install:
	CGO_ENABLED=0 go install ./cmd/...

# -count=1, as the test cache cannot see the binaries that the tests build.
# -p=4, as many tests spend their time waiting for those.
test:
	go test -count=1 -p=4 -timeout=15m $(TESTFLAGS) ./...

demo: build
	CGO_ENABLED=0 go run ./examples/demo bin

# docs/ui.png. It needs Chromium; SHOTFLAGS="-every DIR" also takes every page.
screenshot: build
	CGO_ENABLED=0 go run ./internal/web/showcase -bin bin $(SHOTFLAGS)

bench: build
	CGO_ENABLED=0 go run ./internal/bench -bin bin $(BENCHFLAGS)

# docs/reliability.md describes these two.
chaos:
	CGO_ENABLED=0 go run ./internal/chaos -plan full $(CHAOSFLAGS)

soak:
	CGO_ENABLED=0 go run ./internal/chaos -plan soak $(CHAOSFLAGS)

# docs/cli.md, docs/tools.md and the table in docs/prompts.md come from the code.
docs:
	CGO_ENABLED=0 go run ./internal/reference
	CGO_ENABLED=0 go test -count=1 ./internal/prompts -run TheDocs -update

# A home and a fleet as this version writes them. Never remake that of a version that has been released.
fixture:
	CGO_ENABLED=0 go test -count=1 ./internal/formats -remake

# Archives and packages, in dist/. A commit with no tag is a prerelease of the version in fleet.go.
# The test builds one target without -trimpath, so that it can use what is compiled already.
GORELEASER ?= goreleaser
DISTFLAGS ?= -trimpath
TARGETS ?=
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --exact-match --match 'v[0-9]*' 2>/dev/null)),$(UNTAGGED))
UNTAGGED = $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' fleet.go)-dev.g$(shell git rev-parse HEAD | cut -c1-7)
dist:
	mkdir -p bin && sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yaml >bin/goreleaser.yaml
	VERSION=$(VERSION) CGO_ENABLED=0 GOFLAGS='$(DISTFLAGS)' $(GORELEASER) release --snapshot --clean --timeout 2h -f bin/goreleaser.yaml \
		$(if $(findstring linux,$(or $(TARGETS),linux)),,--skip=nfpm)

lint:
	go vet ./...
	golangci-lint run

# vet compiles the packages and checks their tests too.
cross:
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./...
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go vet ./...

# Each fuzz target for FUZZTIME. `make test` runs only their seeds.
FUZZTIME ?= 20s
FUZZFLAGS ?=
fuzz:
	@failed=; for found in $$(grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | sed 's/func //'); do \
		echo "$$found"; \
		CGO_ENABLED=0 go test -run='^$$' -fuzz="^$${found#*:}$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=20x $(FUZZFLAGS) "$${found%/*}" || failed="$$failed $$found"; \
	done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

clean:
	rm -rf bin dist
