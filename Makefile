# Without cgo, fleet is one static file and starts sooner.
BUILD := CGO_ENABLED=0 go build
TESTFLAGS ?=
BENCHFLAGS ?=
CHAOSFLAGS ?=

.PHONY: build install test demo screenshot bench chaos soak docs lint cross fuzz clean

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

# The table in docs/prompts.md comes from the headers of the prompts.
docs:
	CGO_ENABLED=0 go test -count=1 ./internal/prompts -run TheDocs -update

lint:
	go vet ./...
	golangci-lint run

cross:
	GOOS=darwin GOARCH=arm64 $(BUILD) ./...
	GOOS=windows GOARCH=amd64 $(BUILD) ./...

# Each fuzz target for FUZZTIME. `make test` runs only their seeds.
FUZZTIME ?= 20s
FUZZFLAGS ?=
fuzz:
	@failed=; for found in $$(grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | sed 's/func //'); do \
		echo "$$found"; \
		CGO_ENABLED=0 go test -run='^$$' -fuzz="^$${found#*:}$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=20x $(FUZZFLAGS) "$${found%/*}" || failed="$$failed $$found"; \
	done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

clean:
	rm -rf bin
