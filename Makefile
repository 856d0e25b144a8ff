.PHONY: build demo test lint

build:
	go build -o bin/leopold ./cmd/leopold

test:
	go test ./...

lint:
	go vet ./...
	GOOS=darwin go vet ./cmd/...
	go tool -modfile=tools/lint.mod golangci-lint run
