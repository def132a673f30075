// The shape workload.

package main

import "unsafe"

// life is what every coroutine is to do.
type life struct{ depth, suspensions, calls, rounds uint64 }

// touch makes the compiler keep a frame's locals in memory at this point.
//
//go:noinline
func touch(unsafe.Pointer) {}

//go:noinline
func callDown[Locals any](c *coroutine, l *life, calls, x uint64) uint64 {
	var locals Locals
	touch(unsafe.Pointer(&locals))
	if calls == 1 {
		x = scramble(c.exchange(x), l.rounds)
	} else {
		x = callDown[Locals](c, l, calls-1, x)
	}
	touch(unsafe.Pointer(&locals))
	return x + 1
}

//go:noinline
func live[Locals any](c *coroutine, l *life, depth, suspensions, x uint64) uint64 {
	var locals Locals
	touch(unsafe.Pointer(&locals))
	if depth > 1 {
		x = live[Locals](c, l, depth-1, suspensions, x)
	} else {
		for range suspensions {
			if l.calls == 0 {
				x = scramble(c.exchange(x), l.rounds)
			} else {
				x = callDown[Locals](c, l, l.calls, x)
			}
		}
	}
	touch(unsafe.Pointer(&locals))
	return x
}

// beginner starts a coroutine whose first suspension is with first.
type beginner func(l *life, suspensions, first uint64) *coroutine

func begin[Locals any](l *life, suspensions, first uint64) *coroutine {
	return start(func(c *coroutine) { c.value = live[Locals](c, l, l.depth, suspensions, first) })
}

var beginnersByFrameBytes = map[uint64]beginner{
	16:    begin[[16]byte],
	32:    begin[[32]byte],
	64:    begin[[64]byte],
	128:   begin[[128]byte],
	256:   begin[[256]byte],
	512:   begin[[512]byte],
	1024:  begin[[1024]byte],
	2048:  begin[[2048]byte],
	4096:  begin[[4096]byte],
	8192:  begin[[8192]byte],
	16384: begin[[16384]byte],
}

// share is one thread's coroutines.
type share struct {
	coroutines []*coroutine
	next       int
}

func (own *share) takeTurns(l *life, begin beginner, turns uint64) (s sample) {
	all, k := own.coroutines, own.next
	for range turns {
		all[k].value = 1
		if _, suspended := all[k].next(); !suspended {
			all[k] = begin(l, l.suspensions, all[k].value)
		}
		s.add(all[k].value)
		if k++; k == len(all) {
			k = 0
		}
	}
	own.next = k
	return s
}

func shape(r request) {
	l := &life{r["depth"], r["suspensions"], r["calls"], r["rounds"]}
	threads, begin := r["threads"], beginnersByFrameBytes[r["frame_bytes"]]
	turns := r["operations"] / threads
	shares := make([]share, threads)
	for i := range shares {
		shares[i].coroutines = startAll((r["live"]+threads-1)/threads, func(k uint64) *coroutine {
			return begin(l, 1+k%l.suspensions, 0)
		})
	}
	r.measureRuns(func(s *sample, iterations uint64) {
		s.gather(threads, func(i uint64) sample { return shares[i].takeTurns(l, begin, iterations*turns) })
	})
}
