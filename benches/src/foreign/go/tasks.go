// The workloads on goroutines and Go's scheduler.

package main

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

func (r request) measureTask(iteration func(*sample)) {
	runtime.GOMAXPROCS(int(r["threads"]))
	r.measure(iteration)
}

// group is what sibling goroutines share. A goroutine has no handle to await: Go's idiom is a slot
// for each and one WaitGroup.
type group struct {
	task    func(uint64) sample
	results []sample
	running sync.WaitGroup
}

func (g *group) run(k uint64) {
	g.results[k] = g.task(k)
	g.running.Done()
}

// gather runs task(k) for each k below count as a goroutine, and adds what they return to s.
func (s *sample) gather(count uint64, task func(uint64) sample) {
	g := &group{task: task, results: make([]sample, count)}
	g.running.Add(int(count))
	for k := range count {
		go g.run(k)
	}
	g.running.Wait()
	for _, result := range g.results {
		s.merge(result)
	}
}

func one(value uint64) sample { return sample{checksum: value, count: 1} }

func spawnJoin(r request) {
	r.measureTask(func(s *sample) {
		s.gather(r["tasks"], func(k uint64) sample { return one(k + 1) })
	})
}

func yields(r request) {
	times := r["yields"]
	r.measureTask(func(s *sample) {
		s.gather(r["tasks"], func(k uint64) (own sample) {
			for range times {
				runtime.Gosched()
				own.add(k + 1)
			}
			return own
		})
	})
}

func pingPong(r request) {
	trips := r["trips"]
	r.measureTask(func(s *sample) {
		pings, pongs := make(chan uint64, 1), make(chan uint64, 1)
		go func() {
			for range trips {
				pongs <- <-pings + 1
			}
		}()
		for x := range trips {
			pings <- x
			s.add(<-pongs)
		}
	})
}

func subtree(first, size uint64) sample {
	if size == 1 {
		return one(first)
	}
	report := one(0)
	report.gather(10, func(k uint64) sample { return subtree(first+k*size/10, size/10) })
	return report
}

func skynet(r request) {
	r.measureTask(func(s *sample) { s.merge(subtree(0, r["leaves"])) })
}

func cancelTree(r request) {
	children := r["children"]
	r.measureTask(func(s *sample) {
		var started, cleaned atomic.Uint64
		var running sync.WaitGroup
		parent, cancel := context.WithCancel(context.Background())
		s.withoutTiming(func() {
			running.Add(int(children))
			for range children {
				go func() {
					defer running.Done()
					defer cleaned.Add(1)
					started.Add(1)
					<-parent.Done()
				}()
			}
			for started.Load() < children {
				runtime.Gosched()
			}
		})
		s.checksum += started.Load()
		cancel()
		running.Wait()
		s.count += cleaned.Load()
	})
}

func scramble(x, rounds uint64) uint64 {
	for range rounds {
		x = (x ^ (x >> 29)) * 0x9E3779B97F4A7C15
	}
	return x
}

func compute(r request) {
	slices, rounds := r["slices"], r["rounds"]
	r.measureTask(func(s *sample) {
		s.gather(r["tasks"], func(k uint64) sample {
			x := k + 1
			for range slices {
				x = scramble(x, rounds)
				runtime.Gosched()
			}
			return one(x)
		})
	})
}
