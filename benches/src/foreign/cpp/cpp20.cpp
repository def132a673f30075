// C++20's stackless coroutines. They are made out of line, so that the driver cannot see their bodies.

#include <coroutine>
#include <exception>
#include <utility>

#include "driver.hpp"

// Owns a coroutine that starts at once. `co_yield output` gives what it is resumed with.
class Coroutine {
public:
    struct promise_type {
        u64 value;

        Coroutine get_return_object() { return Coroutine(Handle::from_promise(*this)); }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_value(u64 result) { value = result; }
        void unhandled_exception() { std::terminate(); }

        auto yield_value(u64 output) {
            struct Input : std::suspend_always {
                const u64& value;
                u64 await_resume() const { return value; }
            };
            value = output;
            return Input{{}, value};
        }
    };

    Coroutine(Coroutine&& other) noexcept : handle(std::exchange(other.handle, {})) {}

    ~Coroutine() {
        if (handle) handle.destroy();
    }

    u64 output() const { return handle.promise().value; }

    u64 resume(u64 input) {
        handle.promise().value = input;
        handle.resume();
        return output();
    }

private:
    using Handle = std::coroutine_handle<promise_type>;
    Handle handle;

    explicit Coroutine(Handle handle) : handle(handle) {}
};

[[gnu::noinline]] Coroutine adder(u64 addend) {
    for (u64 x = co_yield 0;;) x = co_yield x + addend;
}

[[gnu::noinline]] Coroutine short_lived(u64 x) {
    const u64 input = co_yield x;
    co_return input + 1;
}

// A lazy call that another can await. Control passes by symmetric transfer, both ways.
struct Call {
    struct promise_type {
        std::coroutine_handle<> caller = std::noop_coroutine();

        Call get_return_object() { return Call(std::coroutine_handle<promise_type>::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }

        auto final_suspend() noexcept {
            struct Return : std::suspend_always {
                std::coroutine_handle<> caller;
                auto await_suspend(std::coroutine_handle<>) const noexcept { return caller; }
            };
            return Return{{}, caller};
        }
    };

    std::coroutine_handle<promise_type> handle;

    explicit Call(std::coroutine_handle<promise_type> handle) : handle(handle) {}
    Call(const Call&) = delete;
    ~Call() { handle.destroy(); }

    bool await_ready() const { return false; }
    void await_resume() const {}

    std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
        handle.promise().caller = caller;
        return handle;
    }
};

// A chain of calls whose leaf is resumed directly, at the same cost for any depth.
class Chain {
public:
    explicit Chain(u64 depth) : root(descend(depth, 1)) { root.handle.resume(); }

    u64 resume(u64 input) {
        value = input;
        leaf.resume();
        return value;
    }

private:
    u64 value = 0;
    std::coroutine_handle<> leaf;
    Call root;

    struct Exchange : std::suspend_always {
        Chain& chain;
        void await_suspend(std::coroutine_handle<> leaf) const { chain.leaf = leaf; }
    };

    [[gnu::noinline]] Call descend(u64 levels, u64 counted) {
        if (levels > 1) co_return co_await descend(levels - 1, counted + 1);
        for (;; value += counted) co_await Exchange{{}, *this};
    }
};

int main(int argc, char** argv) {
    return serve(
        argc, argv, [](u64 addend) { return adder(addend); }, [](u64 depth) { return Chain(depth); },
        [](u64 x) { return short_lived(x); });
}
