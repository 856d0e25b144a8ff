package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"
)

// A checkKind says what a project's check does with its time.
type checkKind int

const (
	// instant takes none, and the peers do not run it.
	instant checkKind = iota
	// waiting sleeps for as long as the model works on the average item.
	waiting
	// burning computes for that long on an idle core, and so for longer where checks share one.
	burning
)

// checkCommand is on every runner's PATH. It notes each of its runs, and is red while a file named *.bug exists.
const checkCommand = "project-check"

// checkLength returns how long the shape's check takes.
func (b *bench) checkLength(s shape) time.Duration {
	if s.check == instant {
		return 0
	}
	return b.latency * time.Duration(s.turns()) / time.Duration(len(s.items))
}

// checkScript returns the program behind checkCommand, which counts its runs in the file tally.
func (b *bench) checkScript(s shape, tally string) (string, error) {
	var spend string
	switch length := b.checkLength(s); s.check {
	case instant:
	case waiting:
		spend = fmt.Sprintf("sleep %.3f", length.Seconds())
	case burning:
		self, err := os.Executable()
		if err != nil {
			return "", fmt.Errorf("find the program that burns a core: %w", err)
		}
		spend = fmt.Sprintf("'%s' -burn %d", self, length/b.roundTime())
	}

	return strings.Join([]string{
		"#!/bin/sh",
		fmt.Sprintf("echo >> '%s'", tally),
		spend,
		`for bug in *.bug; do test ! -e "$bug" || { echo "FAIL: $bug"; exit 1; }; done`,
	}, "\n") + "\n", nil
}

// burn does so many rounds of work on one core.
func burn(rounds int) {
	block := make([]byte, 1<<20)
	for range rounds {
		sum := sha256.Sum256(block)
		copy(block, sum[:])
	}
}

// timeRound returns the least time that a round of burn takes, which is what it takes on an idle core.
func timeRound() time.Duration {
	const rounds = 20
	least := time.Hour
	for range 10 {
		began := time.Now()
		burn(rounds)
		least = min(least, time.Since(began)/rounds)
	}
	return least
}
