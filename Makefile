HOWDAH := bin/howdah
TOOLS := $(CURDIR)/bin/tools
SIMULATED := ./core/... ./sim/... ./scenarios/workload/... ./scenarios/fault/... ./scenarios/param/...

# Tools are installed by version into bin/tools, so that they stay out of go.mod and of users' builds.
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
GENERATORS := github.com/bufbuild/buf/cmd/buf@v1.75.0 google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12 \
	github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto@v0.6.0

# One setting for the binary, the tests and the linter, so that they share what is compiled.
export CGO_ENABLED = 0

.PHONY: build dist installs demo test race lint seeds strategies search trials soak fuzz bugs bench bench-large interop generate

build:
	go build -o $(HOWDAH) ./cmd/howdah

# The archives and the Debian packages, in bin/dist. It needs git, GNU tar and dpkg-deb.
dist:
	.ci/dist

# Tries those, and go install.
installs: dist
	.ci/install

demo: build
	$(HOWDAH) demo

# Property tests draw from this seed. Another value tries other cases.
export RAPID_SEED ?= 1

test:
	go test -parallel 4 ./...

# The tests that run real goroutines, sockets and processes.
race: export CGO_ENABLED = 1
race:
	go test -race ./transport/... ./real/... ./scenarios/contract/...
	go test -race ./cmd -run 'TestCluster|TestScripts/(cluster|operate)|TestGateway|TestWebHDFSAnswers|TestMount'

lint: $(TOOLS)/golangci-lint
	go vet ./...
	$(TOOLS)/golangci-lint run ./...
	go run ./cmd/determinism $(SIMULATED)

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install $(GOLANGCI_LINT)

# Fixed seeds, for CI.
seeds: build
	$(HOWDAH) sim search rack-failure partition slow-tracker leader-crash fair-pools capacity-queues jobtracker-failover coded-rack-failure federation --seeds 1..25
	$(HOWDAH) sim search chaos --strategy swarm --seeds 1..300

# Every crash point of five small scenarios, and fixed seeds of the other strategies.
strategies: build
	$(HOWDAH) sim search write-file write-coded checkpoint pipeline-recovery job-commit --strategy crash-points --seeds 1..2
	for strategy in random pct; do $(HOWDAH) sim search chaos --strategy $$strategy --seeds 1..50 || exit; done
	$(HOWDAH) sim search chaos --strategy guided --seeds 1..500 --workers 2

# The long search. Its first seed is the first eight digits of the commit's hash, and it resumes.
SEEDS ?= 20000
search: build
	first=$$((0x$$(git rev-parse HEAD | cut -c1-8))); \
	$(HOWDAH) sim search chaos --strategy swarm --seeds $$first..$$((first + $(SEEDS) - 1)) --out bin/search

# The built-in scenarios on real processes, and the half hour of one.
trials: build
	for scenario in rack-failure partition leader-crash slow-tracker; do $(HOWDAH) cluster test $$scenario || exit; done

soak: build
	$(HOWDAH) cluster test soak

# Each fuzz target in turn. Their seeds, and the failures that they have found, are part of make test.
FUZZ ?= 30s
fuzz:
	grep -r --include='*_test.go' -o '^func Fuzz\w*' . | while IFS=': ' read -r file _ name; do \
		go test $$(dirname $$file) -run none -fuzz "^$$name$$" -fuzztime $(FUZZ) || exit; done

# The tutorial that races strategies on a planted bug, and then every one.
bugs:
	$(if $(BUGS),,go test ./cmd -run TestTheTutorialOnStrategies -planted)
	go run ./scenarios/bugs/find $(BUGS)

# The script that runs Spark and Hadoop; see docs/performance.md. Without one, the comparison is left out.
export HOWDAH_PEER ?= $(abspath $(wildcard ../shared/peers/peer))
bench: build
	go run ./scenarios/bench -howdah $(HOWDAH) $(BENCH)

# A NameNode with 10 million files.
bench-large:
	go test ./core/hdfs/namenode -run '^$$' -bench Large -benchtime 1x -timeout 30m $(BENCH)

# Checks the shell's transcript, the files that jobs write, and the records of the texts in BOOKS against Hadoop itself, and
# runs other projects' clients through the gateways, and their servers as stores. It needs micromamba, npm and vsftpd.
# INTEROP=-record rewrites the transcript.
BOOKS ?= $(abspath $(wildcard ../shared/data/text))
CLIENTS := $(CURDIR)/bin/clients
interop: $(CLIENTS)/python $(CLIENTS)/seaweedfs $(CLIENTS)/node_modules/azurite
	command -v vsftpd || apt-get install -y -qq --no-install-recommends vsftpd
	$(HOWDAH_PEER) install
	go test ./cmd -run 'TestTheShellPrintsWhatHadoopsDoes|TestInterop|TestGateway' -timeout 30m -hadoop $(HOWDAH_PEER) -books '$(BOOKS)' -clients $(CLIENTS) $(INTEROP)

$(CLIENTS)/python:
	micromamba create -q -y -p $@ -c conda-forge python=3.12 fsspec requests pyarrow

$(CLIENTS)/seaweedfs:
	micromamba create -q -y -p $@ -c conda-forge seaweedfs

$(CLIENTS)/node_modules/azurite:
	npm install --silent --no-audit --ignore-scripts --prefix $(CLIENTS) webhdfs@1.2.0 azurite@3.35.0

generate:
	for tool in $(GENERATORS); do GOBIN=$(TOOLS) go install $$tool || exit; done
	cd core && PATH="$(TOOLS):$$PATH" buf generate
	cd real && PATH="$(TOOLS):$$PATH" buf generate
	go test ./core/config -update
