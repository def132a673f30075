// JavaScript's generators, behind corobench's protocol for peers.
// The sums of one sample stay far below 2^53, so they are exact.
"use strict";

const [family, ...pairs] = process.argv.slice(2);
const parameters = Object.fromEntries(pairs.map((pair) => pair.split("=")).map(([name, value]) => [name, Number(value)]));
const { batch, depth, laps, live } = parameters;

class Tally {
  checksum = 0;
  count = 0;

  add(value) {
    this.checksum += value;
    this.count++;
  }

  print(iterations, amount) {
    console.log(`sample ${iterations} ${this.checksum} ${this.count} ${Math.round(amount)}`);
  }
}

// Prints samples of `iteration` until the time is up.
function measure(iteration) {
  const end = performance.now() + parameters.total_ms;
  do {
    const tally = new Tally();
    const start = performance.now();
    let iterations = 0;
    let elapsed;
    do {
      iteration(tally);
      iterations++;
      elapsed = performance.now() - start;
    } while (elapsed < parameters.sample_ms);
    tally.print(iterations, elapsed * 1e6);
  } while (performance.now() < end);
}

function liveHeap() {
  gc();
  return process.memoryUsage().heapUsed;
}

function* keepAdding(addend) {
  for (let x = yield 0; ; ) x = yield x + addend;
}

// A generator suspends only its own frame, so every resume passes down the whole chain.
function* descend(levels, counted) {
  if (levels > 1) yield* descend(levels - 1, counted + 1);
  for (let x = yield 0; ; ) x = yield x + counted;
}

function* shortLived(x) {
  return (yield x) + 1;
}

function started(generator) {
  generator.next();
  return generator;
}

function roundTrips(generator) {
  measure((tally) => {
    for (let x = 0; x < batch; x++) tally.add(generator.next(x).value);
  });
}

const startRing = () => Array.from({ length: live }, (_, k) => started(keepAdding(k)));

const workloads = {
  switch: () => roundTrips(started(keepAdding(1))),

  depth: () => roundTrips(started(descend(depth, 1))),

  create() {
    measure((tally) => {
      for (let x = 0; x < batch; x++) {
        const generator = shortLived(x);
        tally.add(generator.next(generator.next().value).value);
      }
    });
  },

  ring() {
    const ring = startRing();
    measure((tally) => {
      for (let lap = 0; lap < laps; lap++) {
        for (let k = 0; k < live; k++) tally.add(ring[k].next(1).value);
      }
    });
  },

  parked() {
    const before = liveHeap();
    const ring = startRing();
    const bytes = liveHeap() - before;
    const tally = new Tally();
    ring.forEach((generator, k) => tally.add(generator.next(1).value - k));
    console.log("note live heap only");
    tally.print(live, bytes);
  },
};

workloads[family]();
