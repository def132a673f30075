// The program's side of corobench's protocol for peers.

package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// request holds the parameters on the command line.
type request map[string]uint64

type sample struct {
	checksum, count uint64
	untimed         time.Duration
}

func (s *sample) add(value uint64) {
	s.checksum += value
	s.count++
}

func (s *sample) merge(other sample) {
	s.checksum += other.checksum
	s.count += other.count
}

func (s *sample) withoutTiming(setUp func()) {
	start := time.Now()
	setUp()
	s.untimed += time.Since(start)
}

func (s *sample) print(iterations uint64, amount int64) {
	fmt.Println("sample", iterations, s.checksum, s.count, amount)
}

// measure prints samples of iteration until the time is up.
func (r request) measure(iteration func(*sample)) {
	r.measureRuns(func(s *sample, iterations uint64) {
		for range iterations {
			iteration(s)
		}
	})
}

// measureRuns is measure for a workload that must know beforehand how many iterations a sample has.
func (r request) measureRuns(run func(s *sample, iterations uint64)) {
	length := time.Duration(r["sample_ms"]) * time.Millisecond
	end := time.Now().Add(time.Duration(r["total_ms"]) * time.Millisecond)
	iterations := uint64(1)
	for more := true; more; more = time.Now().Before(end) {
		var s sample
		start := time.Now()
		run(&s, iterations)
		elapsed := time.Since(start)
		s.print(iterations, (elapsed - s.untimed).Nanoseconds())
		iterations = 1 + iterations*uint64(length)/uint64(elapsed)
	}
}

// residentBytes is anonymous resident memory plus page tables.
func residentBytes() (bytes int64) {
	field := regexp.MustCompile(`(?m)^(?:Anonymous|VmPTE):\s*(\d+)`)
	for _, path := range []string{"/proc/self/smaps_rollup", "/proc/self/status"} {
		text, err := os.ReadFile(path)
		if err != nil {
			fmt.Println("skip cannot read", path)
			os.Exit(0)
		}
		kib, _ := strconv.ParseInt(string(field.FindSubmatch(text)[1]), 10, 64)
		bytes += kib * 1024
	}
	return bytes
}

var workloads = map[string]func(request){
	"switch":      switches,
	"create":      create,
	"create/cold": createCold,
	"call":        call,
	"depth":       depth,
	"descend":     descend,
	"throw":       throw,
	"drop":        drop,
	"intercept":   intercept,
	"ring":        ring,
	"parked":      parked,
	"spawn_join":  spawnJoin,
	"yield":       yields,
	"ping_pong":   pingPong,
	"skynet":      skynet,
	"cancel_tree": cancelTree,
	"compute":     compute,
	"shape":       shape,
}

func main() {
	r := request{}
	for _, argument := range os.Args[2:] {
		name, value, _ := strings.Cut(argument, "=")
		r[name], _ = strconv.ParseUint(value, 10, 64)
	}
	workloads[os.Args[1]](r)
}
