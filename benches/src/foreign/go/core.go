// The workloads on iter.Pull, which switches goroutines directly, without the scheduler.

package main

import (
	"errors"
	"fmt"
	"iter"
	"runtime"
)

// coroutine adds to iter.Pull a value and an error that go in at each resume.
type coroutine struct {
	value uint64
	err   error
	yield func(struct{}) bool
	next  func() (struct{}, bool)
	stop  func()
}

// start runs body to its first suspension.
func start(body func(*coroutine)) *coroutine {
	c := &coroutine{}
	c.next, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		c.yield = yield
		body(c)
	})
	c.next()
	return c
}

// exchange suspends with output, and returns what it is resumed with.
func (c *coroutine) exchange(output uint64) uint64 {
	c.value = output
	c.yield(struct{}{})
	return c.value
}

func (c *coroutine) resume(input uint64) uint64 {
	c.value = input
	c.next()
	return c.value
}

func (c *coroutine) keepAdding(addend uint64) {
	for x := c.exchange(0); ; {
		x = c.exchange(x + addend)
	}
}

func adder(addend uint64) *coroutine {
	return start(func(c *coroutine) { c.keepAdding(addend) })
}

func roundTrips(r request, c *coroutine) {
	batch := r["batch"]
	r.measure(func(s *sample) {
		for x := range batch {
			s.add(c.resume(x))
		}
	})
}

func switches(r request) { roundTrips(r, adder(1)) }

func shortLived(x uint64) *coroutine {
	return start(func(c *coroutine) { c.value = c.exchange(x) + 1 })
}

func create(r request) {
	batch := r["batch"]
	r.measure(func(s *sample) {
		for x := range batch {
			c := shortLived(x)
			s.add(c.resume(c.value))
		}
	})
}

func startAll(count uint64, startOne func(uint64) *coroutine) []*coroutine {
	all := make([]*coroutine, count)
	for k := range count {
		all[k] = startOne(k)
	}
	return all
}

func createCold(r request) {
	r.measure(func(s *sample) {
		for _, c := range startAll(r["live"], shortLived) {
			s.add(c.resume(c.value))
		}
	})
}

//go:noinline
func (c *coroutine) increment(x uint64) uint64 {
	if int64(x) < 0 {
		x = c.exchange(x)
	}
	return x + 1
}

func call(r request) {
	batch := r["batch"]
	start(func(c *coroutine) {
		r.measure(func(s *sample) {
			for x := range batch {
				s.add(c.increment(x))
			}
		})
	})
}

//go:noinline
func (c *coroutine) addAtDepth(levels, counted uint64) {
	if levels == 1 {
		c.keepAdding(counted)
	} else {
		c.addAtDepth(levels-1, counted+1)
	}
}

func depth(r request) {
	roundTrips(r, start(func(c *coroutine) { c.addAtDepth(r["depth"], 1) }))
}

//go:noinline
func (c *coroutine) downAndUp(levels, output uint64) uint64 {
	if levels == 1 {
		return c.exchange(output) + 1
	}
	return c.downAndUp(levels-1, output) + 1
}

func descend(r request) {
	levels := r["depth"]
	roundTrips(r, start(func(c *coroutine) {
		for x := uint64(0); ; {
			x = c.downAndUp(levels, x)
		}
	}))
}

//go:noinline
func (c *coroutine) countDown(levels, counted uint64) (uint64, error) {
	if levels == 1 {
		x := c.exchange(counted + 1)
		return x, c.err
	}
	x, err := c.countDown(levels-1, counted+1)
	if err != nil {
		return 0, err
	}
	return x + 1, nil
}

func throw(r request) {
	levels, batch, failure := r["depth"], r["batch"], errors.New("made beforehand")
	c := start(func(c *coroutine) {
		for err := failure; err == failure; {
			c.err = nil
			_, err = c.countDown(levels, 1)
		}
	})
	r.measure(func(s *sample) {
		for range batch {
			c.err = failure
			s.add(c.resume(0))
		}
	})
}

//go:noinline
func (c *coroutine) holdResources(levels uint64, s *sample) {
	defer func() { s.checksum++ }()
	if levels == 1 {
		c.exchange(0)
	} else {
		c.holdResources(levels-1, s)
	}
}

func drop(r request) {
	levels, batch := r["depth"], r["batch"]
	fmt.Println("note Go has no destructors: stop() makes each call return through a defer")
	r.measure(func(s *sample) {
		var all []*coroutine
		s.withoutTiming(func() {
			all = startAll(batch, func(uint64) *coroutine {
				return start(func(c *coroutine) { c.holdResources(levels, s) })
			})
		})
		for _, c := range all {
			c.stop()
			s.count++
		}
	})
}

func intercept(r request) {
	batch, c := r["batch"], adder(1)
	fmt.Println("note Go has no interceptors: the driver queues each resume itself")
	var queue []*coroutine
	r.measure(func(s *sample) {
		for x := range batch {
			c.value = x
			queue = append(queue, c)
			for _, queued := range queue {
				queued.next()
			}
			queue = queue[:0]
			s.add(c.value)
		}
	})
}

func ring(r request) {
	laps, all := r["laps"], startAll(r["live"], adder)
	r.measure(func(s *sample) {
		for range laps {
			for _, c := range all {
				s.add(c.resume(1))
			}
		}
	})
}

func parked(r request) {
	before := residentBytes()
	all := startAll(r["live"], adder)
	runtime.GC()
	bytes := residentBytes() - before
	var s sample
	for k, c := range all {
		s.add(c.resume(1) - uint64(k))
	}
	s.print(r["live"], bytes)
}
