// Boost.Context's fibers, on its default stacks: from malloc, and without a guard page.

#include <boost/context/fiber.hpp>
#include <utility>

#include "driver.hpp"

using boost::context::fiber;

// The coroutine's side of a switch. It lives on the coroutine's stack, and values cross in it.
struct Port {
    fiber driver;
    u64 value = 0;

    u64 exchange(u64 output) {
        value = output;
        driver = std::move(driver).resume();
        return value;
    }
};

// Owns a coroutine that starts at once.
class Coroutine {
public:
    // A body's result goes to `result`: when the driver looks, the stack is gone and the handle may have moved.
    explicit Coroutine(auto body) {
        self = fiber([this, body](fiber&& driver) {
                   Port own{std::move(driver)};
                   port = &own;
                   result = body(own);
                   return std::move(own.driver);
               }).resume();
    }

    u64 output() const { return self ? port->value : result; }

    u64 resume(u64 input) {
        port->value = input;
        self = std::move(self).resume();
        return output();
    }

private:
    static inline u64 result;
    Port* port = nullptr;
    fiber self;
};

[[noreturn]] inline void keep_adding(Port& port, u64 addend) {
    for (u64 x = port.exchange(0);;) x = port.exchange(x + addend);
}

[[gnu::noinline]] u64 descend(Port& port, u64 levels, u64 counted) {
    if (levels == 0) return 0;
    if (levels == 1) keep_adding(port, counted);
    // The volatile keeps this frame alive, where the compiler would make a loop of the calls.
    volatile u64 kept = counted;
    return descend(port, levels - 1, counted + 1) + kept;
}

int main(int argc, char** argv) {
    return serve(
        argc, argv, [](u64 addend) { return Coroutine([=](Port& port) -> u64 { keep_adding(port, addend); }); },
        [](u64 depth) { return Coroutine([=](Port& port) { return descend(port, depth, 1); }); },
        [](u64 x) { return Coroutine([=](Port& port) { return port.exchange(x) + 1; }); });
}
