// The program's side of corobench's protocol for peers, and the drivers of both C++ peers.
//
// A peer supplies three functions that each return a coroutine already run to its first suspension.
// Its handle has `resume(input)`, which returns the next output, and `output()`.
#pragma once

#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/prctl.h>
#endif

using u64 = std::uint64_t;
using Parameters = std::map<std::string, u64>;

struct Tally {
    u64 checksum = 0, count = 0;

    void add(u64 value) {
        checksum += value;
        count++;
    }

    void print(u64 iterations, std::int64_t amount) const {
        std::cout << "sample " << iterations << ' ' << checksum << ' ' << count << ' ' << amount << '\n';
    }
};

// Prints samples of `iteration` until the time is up.
void measure(const Parameters& parameters, auto iteration) {
    using namespace std::chrono;
    const milliseconds length(parameters.at("sample_ms"));
    const auto end = steady_clock::now() + milliseconds(parameters.at("total_ms"));
    do {
        Tally tally;
        u64 iterations = 0;
        nanoseconds elapsed;
        const auto start = steady_clock::now();
        do {
            iteration(tally);
            iterations++;
            elapsed = steady_clock::now() - start;
        } while (elapsed < length);
        tally.print(iterations, elapsed.count());
    } while (steady_clock::now() < end);
}

inline std::int64_t bytes_in(const char* path, const std::string& field) {
    std::ifstream file(path);
    for (std::string word; file >> word;) {
        if (std::int64_t kib; word == field && file >> kib) return kib * 1024;
    }
    std::cout << "skip cannot read " << path << std::endl;
    std::exit(0);
}

// Anonymous resident memory plus page tables.
inline std::int64_t resident_bytes() {
    return bytes_in("/proc/self/smaps_rollup", "Anonymous:") + bytes_in("/proc/self/status", "VmPTE:");
}

// The settings of the Rust contenders: freed memory is kept, and is counted in small pages.
inline void set_up_memory([[maybe_unused]] bool counting) {
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_TOP_PAD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    if (counting) prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
#endif
}

int serve(int argc, char** argv, auto adder, auto adder_at_depth, auto short_lived) {
    const std::string family = argc > 1 ? argv[1] : "";
    Parameters parameters;
    for (int i = 2; i < argc; i++) {
        const std::string pair = argv[i];
        parameters[pair.substr(0, pair.find('='))] = std::stoull(pair.substr(pair.find('=') + 1));
    }
    set_up_memory(family == "parked");
    const u64 batch = parameters["batch"], live = parameters["live"], laps = parameters["laps"];

    const auto round_trips = [&](auto coroutine) {
        measure(parameters, [&, batch](Tally& tally) {
            for (u64 x = 0; x < batch; x++) tally.add(coroutine.resume(x));
        });
    };
    const auto start_ring = [&] {
        // Never freed: ending a ring is not measured, and can take longer than the rest.
        auto ring = new std::vector<decltype(adder(0))>;
        ring->reserve(live);
        for (u64 k = 0; k < live; k++) ring->push_back(adder(k));
        return ring;
    };

    if (family == "switch") {
        round_trips(adder(1));
    } else if (family == "depth") {
        round_trips(adder_at_depth(parameters.at("depth")));
    } else if (family == "create") {
        measure(parameters, [&, batch](Tally& tally) {
            for (u64 x = 0; x < batch; x++) {
                auto coroutine = short_lived(x);
                tally.add(coroutine.resume(coroutine.output()));
            }
        });
    } else if (family == "ring") {
        measure(parameters, [laps, ring = start_ring()](Tally& tally) {
            for (u64 lap = 0; lap < laps; lap++) {
                for (auto& coroutine : *ring) tally.add(coroutine.resume(1));
            }
        });
    } else if (family == "parked") {
        const auto before = resident_bytes();
        auto& ring = *start_ring();
        const auto bytes = resident_bytes() - before;
        Tally tally;
        for (u64 k = 0; k < live; k++) tally.add(ring[k].resume(1) - k);
        tally.print(live, bytes);
    } else {
        std::cerr << "no workload is called " << family << '\n';
        return 2;
    }
    return 0;
}
