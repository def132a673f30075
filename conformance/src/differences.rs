//! What cannot be the same on the built-in backends. This one table feeds `docs/differences.md` and the report.
//!
//! Each answer is backed by the test `MODULE::BACKEND` in `tests/differences/`.

/// One row of the table.
#[derive(Debug)]
pub struct Topic {
    /// What the row is about.
    pub title: &'static str,
    /// The module of its tests.
    pub module: &'static str,
    stackless: &'static str,
    stackful: &'static str,
    r#async: &'static str,
}

impl Topic {
    /// Each backend's name and its answer, which has `code` in backticks.
    pub fn answers(&self) -> [(&'static str, &'static str); 3] {
        [("stackless", self.stackless), ("stackful", self.stackful), ("async", self.r#async)]
    }
}

/// Every row.
pub static TOPICS: &[Topic] = &[
    Topic {
        title: "Suspending from an ordinary function",
        module: "ordinary_function",
        stackless: "Does not compile. Every caller must be a frame.",
        stackful: "Yes, from any function or closure that is given `co`.",
        r#async: "Does not compile. Every caller must be `async`.",
    },
    Topic {
        title: "Suspending from a C callback",
        module: "c_callback",
        stackless: "Does not compile.",
        stackful: "Yes. Destroying the coroutine there aborts the process, since an `extern \"C\"` \
                   function cannot unwind.",
        r#async: "Does not compile.",
    },
    Topic {
        title: "Borrowing across a suspension",
        module: "borrowing",
        stackless: "Does not compile. A frame owns its state, and so does its callee.",
        stackful: "Yes.",
        r#async: "Yes.",
    },
    Topic {
        title: "Moving between threads",
        module: "threads",
        stackless: "Goes on in the thread that resumes it.",
        stackful: "Stays in the thread that first ran it: a resume from elsewhere waits in that \
                   thread's mailbox. Only the `unsafe` `migrating` moves.",
        r#async: "Goes on in the thread that resumes it.",
    },
    Topic {
        title: "State that is not Send",
        module: "not_send",
        stackless: "Needs `local`, which pins the coroutine. With `body` it does not compile.",
        stackful: "Any local may be, since the stack is pinned anyway.",
        r#async: "Needs `local`, which pins the coroutine. With `body` it does not compile.",
    },
    Topic {
        title: "Thread-locals",
        module: "thread_locals",
        stackless: "May be another thread's after a suspension.",
        stackful: "The same thread's throughout.",
        r#async: "May be another thread's after a suspension.",
    },
    Topic {
        title: "Suspending while a thread-local is borrowed",
        module: "thread_local_borrows",
        stackless: "Does not compile.",
        stackful: "Compiles, and is the one way for safe code to read freed memory: the stack can outlive \
                   the value. The library's threads unwind their stacks first, and other threads leak theirs. \
                   What remains: a late thread-local's destructor that enters a stack, a scoped thread that \
                   outlives a leaked stack's thread, and scoped thread-locals.",
        r#async: "Does not compile.",
    },
    Topic {
        title: "Recursion limit and overflow",
        module: "recursion",
        stackless: "Frames move to the heap, so a million calls deep needs no more stack.",
        stackful: "Limited by its stack, 256 KiB unless set. An overflow aborts the process, with a \
                   message that gives the size.",
        r#async: "Boxed recursion is limited by the thread's stack, and an overflow aborts the \
                  process. Recursion through `call` uses the heap.",
    },
    Topic {
        title: "Drop and mutex poisoning",
        module: "poisoning",
        stackless: "Drops the frames. A `std::sync::Mutex` that one holds is unlocked.",
        stackful: "Unwinds the stack. A `std::sync::Mutex` that it holds is poisoned.",
        r#async: "Drops the future. A `std::sync::Mutex` that it holds is unlocked.",
    },
    Topic {
        title: "Building with panic = \"abort\"",
        module: "panic_abort",
        stackless: "Works, dropping included. A panic ends the process.",
        stackful: "Does not compile, and says why.",
        r#async: "Works, dropping included. A panic ends the process.",
    },
    Topic {
        title: "An undispatched start on a foreign dispatcher",
        module: "undispatched",
        stackless: "Starts in this thread, and goes on in the dispatcher's.",
        stackful: "Fails with `ForeignThread` before its body runs.",
        r#async: "Starts in this thread, and goes on in the dispatcher's.",
    },
    Topic {
        title: "Backtraces after a resume",
        module: "backtraces",
        stackless: "Show the resumed frame, and none of its callers.",
        stackful: "Show every caller.",
        r#async: "Show every caller that awaits it directly.",
    },
    Topic {
        title: "Platforms",
        module: "platforms",
        stackless: "No code for a particular system or processor.",
        stackful: "Needs a processor that corosensei supports. Its own guarded stacks need Unix.",
        r#async: "No code for a particular system or processor.",
    },
];
