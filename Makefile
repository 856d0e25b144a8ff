# The agents that the tests, the demo and the benchmark run.
CLAUDE_VERSION := 2.1.358
CODEX_VERSION := 0.177.4
RALPHY_VERSION := 4.7.2

CLAUDE := .cache/bin/claude
CODEX := .cache/bin/codex
NPM_INSTALL := npm install --no-save --no-audit --no-fund --ignore-scripts --loglevel=error --prefix

.PHONY: build install demo test lint bench claude codex

build: highlighter
	go build -o bin/leopold ./cmd/leopold

install: highlighter
	go install ./cmd/leopold

demo: build claude
	LEOPOLD_CLAUDE="$${LEOPOLD_CLAUDE:-$(CURDIR)/$(CLAUDE)}" bin/leopold demo

# With RACE=1 the tests run under the race detector, which on Linux needs a C compiler. Many of them start Leopold as a
# child, whose race need not fail any test, so every report goes to a file, and any such file fails the target.
# The detector makes the simulations six times as slow, so it sees a tenth of their cases, and then all run without it.
RACES := $(CURDIR)/.cache/races
test: claude codex releases
	@rm -rf "$(RACES)" && mkdir -p "$(RACES)"
	GORACE='atexit_sleep_ms=0 log_path="$(RACES)/report"' go test $(if $(RACE),-race -short -count=1) ./...; \
	status=$$?; ! cat "$(RACES)"/report.* 2>/dev/null && exit $$status
	$(if $(RACE),go test -count=1 ./internal/conduct -run 'ThePromises|LowerBound')

# The adapter's tests, and the scripts that lean most on Claude Code, with the oldest version that Leopold accepts.
OLDEST_CLAUDE := .cache/claude-$(shell sed -n 's/^const MinVersion = "\(.*\)"/\1/p' internal/agent/claude/find.go)
.PHONY: test-oldest-claude
test: test-oldest-claude
test-oldest-claude: $(OLDEST_CLAUDE)/installed
	export LEOPOLD_CLAUDE="$(CURDIR)/$(OLDEST_CLAUDE)/$$(cat $<)" && \
	go test -count=1 ./internal/agent/claude && \
	go test -count=1 ./e2e -run 'Scripts/(lock|run-account|run-killed|session)$$'

# What leans most on git and on the shell, as on a new Mac: with conda-forge's newest git, and zsh for the workers.
# All of it runs on reftable, and what touches refs also on the older way of storing them.
NEWEST_GIT := $(CURDIR)/.cache/git
GIT_PACKAGES := $(addprefix ./internal/,git lock/gitlock workspace changes worktree)
.PHONY: test-newest-git
test: test-newest-git
test-newest-git: claude
	@if ! command -v micromamba >/dev/null || ! command -v zsh >/dev/null; then \
	  echo "The tests with the newest git and zsh are SKIPPED: put micromamba and zsh on PATH." >&2; exit; fi; \
	set -e; \
	test -d "$(NEWEST_GIT)" || micromamba create --quiet --yes --prefix "$(NEWEST_GIT)" --channel conda-forge git; \
	export PATH="$(NEWEST_GIT)/bin:$$PATH" LEOPOLD_TEST_SHELL="$$(command -v zsh)"; git version; \
	export GIT_DEFAULT_REF_FORMAT=reftable; \
	go test -count=1 $(GIT_PACKAGES); \
	go test -count=1 ./e2e -run 'Scripts$$/^(lock.*|lanes-git|commit)$$'; \
	export GIT_DEFAULT_REF_FORMAT=files; \
	go test -count=1 $(GIT_PACKAGES) -run 'MoveRefs|Switch|OrdinaryGit|Fetch|IsLost|CommitAgain'; \
	go test -count=1 ./e2e -run 'Scripts$$/^lock$$'

# The last commit that wrote each earlier format of the state. The upgrade tests continue its runs.
FORMAT_1 := 85f26c3
.PHONY: releases
releases: .cache/bin/leopold-format-1
.cache/bin/leopold-format-1:
	@if git cat-file -e $(FORMAT_1) 2>/dev/null; then \
	  source=$$(mktemp -d) && git archive $(FORMAT_1) | tar -x -C "$$source" && \
	  go build -C "$$source" -o "$(CURDIR)/$@" ./cmd/leopold && rm -rf "$$source"; \
	else echo "The upgrade tests are SKIPPED: they need a clone with its history." >&2; fi

lint:
	go vet ./...
	GOOS=darwin go vet ./cmd/...
	go tool -modfile=tools/lint.mod golangci-lint run

# Pass flags in BENCH, as in: make bench BENCH='-only serial,chain -latency 200ms'
bench: build claude codex .cache/ralphy-$(RALPHY_VERSION)/installed
	go run ./bench -leopold bin/leopold -ralphy .cache/ralphy-$(RALPHY_VERSION)/node_modules/ralphy-cli $(BENCH)

claude: .cache/claude-$(CLAUDE_VERSION)/installed
	@mkdir -p $(dir $(CLAUDE)) && ln -sf "../claude-$(CLAUDE_VERSION)/$$(cat $<)" $(CLAUDE)

# Each platform's package holds the whole program, and needs no install script.
.cache/claude-%/installed:
	package=@anthropic-ai/claude-code-$$(node -p 'process.platform + "-" + process.arch') && \
	$(NPM_INSTALL) $(@D) $$package@$* && echo node_modules/$$package/claude > $@

codex: .cache/codex-$(CODEX_VERSION)/installed
	@mkdir -p $(dir $(CODEX)) && ln -sf "../codex-$(CODEX_VERSION)/$$(cat $<)" $(CODEX)

# Each platform is a version of one package. The program needs the files that lie around it.
.cache/codex-%/installed:
	$(NPM_INSTALL) $(@D) @openai/codex@$*-$$(node -p 'process.platform + "-" + process.arch') && \
	cd $(@D) && ls node_modules/@openai/codex/vendor/*/bin/codex > found && mv found installed

.cache/ralphy-%/installed:
	$(NPM_INSTALL) $(@D) ralphy-cli@$* && touch $@

# Choose platforms as in: make dist PLATFORMS='linux/amd64 darwin/arm64' VERSION=1.2.3
.PHONY: dist test-dist
dist: highlighter
	scripts/dist

# Installs this machine's packages and a fresh clone, and runs the demo from each.
test-dist: claude
	LEOPOLD_CLAUDE="$${LEOPOLD_CLAUDE:-$(CURDIR)/$(CLAUDE)}" scripts/test-dist

# Installs the real Serena and OpenViking from PyPI into scratch homes. uv comes from there too, unless it is on PATH.
.PHONY: test-extensions
test-extensions: claude
	command -v uv >/dev/null || test -x .cache/uv/bin/uv || python3 -m pip install --quiet --target .cache/uv uv
	PATH="$$PATH:$(CURDIR)/.cache/uv/bin" go test -tags extensions -count=1 -timeout 30m -run RealTools ./internal/claudecode/extension

.PHONY: lint-js
lint: lint-js
lint-js: node_modules/.package-lock.json
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts --loglevel=error

# The library that colours the dashboard's diffs, which the binary embeds. One that is built without it shows them plain.
HIGHLIGHT_VERSION := 11.12.0
HIGHLIGHT := internal/view/dashboard/web/highlight
.PHONY: highlighter
test: highlighter
highlighter: .cache/highlight-$(HIGHLIGHT_VERSION)/installed
	@from=$(<D)/node_modules/@highlightjs/cdn-assets && \
	cp $$from/es/highlight.min.js $(HIGHLIGHT)/highlight.js && cp $$from/LICENSE $(HIGHLIGHT)

.cache/highlight-%/installed:
	$(NPM_INSTALL) $(@D) @highlightjs/cdn-assets@$* && touch $@

.PHONY: browsers pictures
test: browsers
browsers:
	@command -v "$${CHROMIUM:-chromium-headless-shell}" >/dev/null || command -v chromium >/dev/null || \
	echo "The dashboard's browser tests are SKIPPED: put chromium on PATH, or name Chromium or Chrome in CHROMIUM." >&2
	@command -v "$${FIREFOX:-firefox-esr}" >/dev/null || command -v firefox >/dev/null || \
	echo "The dashboard's tests in Firefox are SKIPPED: put firefox-esr or firefox on PATH, or name it in FIREFOX." >&2

# The manual's pictures of the terminal and the dashboard, taken during the demo.
pictures: recording highlighter claude
	go test ./internal/view/dashboard -count=1 -run Pictures -pictures "$(CURDIR)/docs"

.PHONY: recording
recording: build claude
	PATH="$(CURDIR)/bin:$$PATH" LEOPOLD_CLAUDE="$(CURDIR)/$(CLAUDE)" go run ./scripts/record docs/demo.svg leopold demo

# Some tests talk to a real ntfy server on loopback, or drive the real gh: conda-forge's, or else the one on PATH.
ntfy_VERSION := 2.21.0
gh_VERSION := 2.102.0
.PHONY: ntfy gh
test: ntfy gh
ntfy gh: %: .cache/bin/%
.cache/bin/ntfy .cache/bin/gh: .cache/bin/%:
	@mkdir -p $(@D); if command -v micromamba >/dev/null; then \
	  micromamba create --quiet --yes --prefix "$(CURDIR)/.cache/$*" --channel conda-forge $*=$($*_VERSION) && \
	  ln -sf ../$*/bin/$* $@; \
	elif command -v $* >/dev/null; then ln -sf "$$(command -v $*)" $@; \
	else echo "The tests that need $* are SKIPPED: put it, or micromamba, on PATH." >&2; fi
