//! The rules themselves.

/// Passes every rule to the macro `$consumer`, after `$arguments`.
///
/// This is their one source. It is a macro so that [`suite!`](crate::suite) can name a test after each rule.
#[doc(hidden)]
#[macro_export]
macro_rules! each_rule {
    ($($consumer:ident)::+, $arguments:tt) => {
        $($consumer)::+! {
            $arguments
            creation {
                r1_1_lazy:
                    "A new coroutine runs nothing until its continuation is resumed.",
                    Recorded(&["creation-is-lazy", "never-started"]);
                r1_2_receiver:
                    "A body with a receiver gets the value given at creation, however it is started.",
                    Recorded(&["start-with-receiver", "start-with-receiver-through-interceptor"]);
                r1_3_fresh_state:
                    "Each creation makes a fresh coroutine, which shares no state with others of the same body.",
                    Recorded(&["each-create-is-a-fresh-state-machine"]);
                r1_4_function_reference:
                    "A reference to a suspending function behaves as a lambda with the same body does.",
                    Recorded(&["reference-get-text", "reference-get-image"]);
                r1_5_hand_written_function:
                    "A hand-written function of a continuation completes its coroutine by returning, or by a later \
                     resume of that continuation.",
                    Recorded(&["cps-returns-at-once", "cps-resumed-with-exception"]);
                r1_6_completes_once:
                    "The completion is called exactly once, with the body's value or its exception.",
                    Recorded(&["three-ways-to-complete"]);
                r1_7_safe_creation:
                    "`create_coroutine` gives a continuation that is intercepted and takes only one resume.",
                    Recorded(&["create-coroutine-is-safe-and-intercepted"]);
                r1_8_return_without_suspending:
                    "Start-or-return gives the outcome of a body that never suspends to the caller, and not to the \
                     completion.",
                    Recorded(&["start-or-return-returns-without-completion", "start-or-return-throws-to-the-caller"]);
                r1_9_return_after_suspending:
                    "Once a body has suspended, start-or-return says so and the outcome goes to the completion.",
                    Recorded(&["start-or-return-suspends-then-completes"]);
            }
            resume {
                r2_1_ready_result:
                    "An operation that has its result at once gives it without suspending.",
                    Recorded(&["intrinsic-returns-or-throws-at-once"]);
                r2_2_raw_resume_runs_now:
                    "A raw resume runs the coroutine inside the call, until it suspends or is done.",
                    Recorded(&["raw-slot-is-used-once", "coroutine-starts-another"]);
                r2_3_value_is_delivered:
                    "The value of a resume is the result of the suspended call.",
                    Recorded(&["login-user", "get-data-then-parse-data"]);
                r2_4_results_climb:
                    "The result of a suspending call reaches its caller, through any number of frames.",
                    Recorded(&["result-climbs-the-call-chain"]);
                r2_5_locals_survive:
                    "Locals keep their values across a suspension.",
                    Recorded(&["locals-survive-a-loop"]);
                r2_6_early_resume:
                    "A resume from inside the block of `suspend_coroutine` is stored, and delivered after the block \
                     with no dispatch.",
                    Recorded(&["suspend-coroutine-resumed-early-skips-dispatch", "suspend-coroutine-failed-early"]);
                r2_7_second_resume:
                    "A second resume of a safe continuation fails at the resumer, and does not reach the coroutine.",
                    Recorded(&["second-resume-is-illegal", "second-resume-inside-the-block"]);
                r2_8_throwing_block:
                    "If the block of `suspend_coroutine` throws, so does the call, and the continuation's resume has \
                     no effect.",
                    Recorded(&["block-throws-and-late-resume-is-swallowed"]);
                r2_9_mutual_resume:
                    "A coroutine may be resumed by one that it has itself resumed.",
                    Recorded(&["resumed-by-the-coroutine-it-resumed"]);
            }
            exceptions {
                r3_1_failed_start:
                    "A start with an exception completes the coroutine without entering its body.",
                    Recorded(&["start-with-failure-skips-the-body", "wrapper-start-with-failure"]);
                r3_2_exceptions_climb:
                    "An exception passes through the callers of a suspended frame until one catches it.",
                    Recorded(&["exception-climbs-the-call-chain"]);
                r3_3_catch_filter:
                    "A catch clause lets through what it does not match.",
                    Recorded(&["catch-filter-lets-others-pass"]);
                r3_4_suspend_in_catch:
                    "A caught exception survives a suspension, and can be thrown again.",
                    Recorded(&["suspend-in-catch-then-rethrow", "rethrow-picks-the-innermost-catch"]);
                r3_5_suspend_in_finally:
                    "A pending exception survives a suspension in `finally`.",
                    Recorded(&["suspend-in-finally-keeps-the-exception"]);
                r3_6_throw_in_finally:
                    "An exception from `finally` replaces the pending one.",
                    Recorded(&["throw-from-finally-replaces-the-exception"]);
                r3_7_abandoned:
                    "A coroutine that is never resumed runs none of its `catch` or `finally` code.",
                    Recorded(&["abandoned-coroutine-skips-finally"]);
            }
            interception {
                r4_1_sees_every_resume:
                    "The interceptor sees every intercepted resume.",
                    Recorded(&["logging-interceptor-sees-every-resume"]);
                r4_2_raw_resume_bypasses:
                    "A raw resume does not go through the interceptor.",
                    Recorded(&["raw-resume-bypasses-the-interceptor"]);
                r4_3_deferred_resume:
                    "An interceptor may keep a resume and run it later, with its result intact.",
                    Recorded(&["ping-pong-through-the-queue", "queue-is-shared-and-fifo"]);
                r4_4_wrapped_bodies:
                    "Function references and hand-written functions are intercepted as lambdas are.",
                    Recorded(&["reference-is-interceptable", "cps-tail-call-goes-through-the-wrapper"]);
                r4_5_asked_and_released_once:
                    "The interceptor is asked once for a coroutine, and released just before the completion is \
                     called.",
                    Recorded(&["release-precedes-completion"]);
                r4_6_no_release_on_return:
                    "A coroutine that returns from start-or-return without suspending is not released.",
                    Recorded(&["start-or-return-never-releases-if-it-returns"]);
                r4_7_last_one_wins:
                    "Of several interceptors added to a context, the last is used.",
                    Recorded(&["later-interceptor-wins"]);
            }
            context {
                r5_1_from_the_completion:
                    "A coroutine has the context of its completion, and inherits nothing from its creator.",
                    Recorded(&["context-is-not-inherited-by-create"]);
                r5_2_plus_replaces:
                    "Adding an element removes the one with the same key, and puts the new one last.",
                    Recorded(&["context-plus-moves-a-replaced-key"]);
                r5_3_interceptor_last:
                    "The interceptor stays the last element of a context.",
                    Recorded(&["context-interceptor-stays-last"]);
                r5_4_get_and_minus:
                    "`get` finds the element with a key, and `minus_key` leaves out that one alone.",
                    Recorded(&["context-get-and-minus-key"]);
                r5_5_builders_inherit:
                    "A builder inherits the context of its scope, and its own elements take precedence.",
                    Recorded(&["context-is-inherited-and-overridden"]);
            }
            drop_and_panic {
                r6_1_dropped_once:
                    "Every local is dropped exactly once, whether its coroutine ends or its continuation is dropped.",
                    Holds(&DROPPED_ONCE);
                r6_2_innermost_first:
                    "The locals of a frame are dropped before those of its caller.",
                    Holds(&DROP_ORDER);
                r6_3_drop_runs_no_code:
                    "Dropping a continuation runs no statement of its coroutine, not even `catch` or `finally`.",
                    Holds(&SILENT_DROP);
                r6_4_no_leak:
                    "Once every coroutine has ended or been dropped, no frame, completion, context or exception is \
                     left.",
                    Holds(&NO_LEAK);
                r6_5_panic_is_contained:
                    "A panic ends its coroutine alone: none of its frames can catch it, and its completion or job \
                     fails with the message.",
                    Holds(&PANIC);
                r6_6_panic_cleans_up:
                    "A panic drops the locals of its coroutine once each, innermost first.",
                    Holds(&PANIC_CLEANUP);
                r6_7_job_ends:
                    "Dropping the continuation of a coroutine ends its job, so that no parent waits for it for ever.",
                    Holds(&JOBS_END);
            }
            threads {
                r7_1_resume_from_anywhere:
                    "A coroutine can be started and resumed from any thread, with the same result.",
                    Holds(&OTHER_THREAD);
                r7_2_resume_races_suspension:
                    "A resume from another thread that races with the suspension is delivered exactly once.",
                    Holds(&RACE);
                r7_3_stacks_stay_home:
                    "A stack that has started never runs on another thread.",
                    Holds(&STAYS_HOME);
                r7_4_drop_from_anywhere:
                    "A continuation can be dropped on any thread, and its coroutine is destroyed all the same.",
                    Holds(&FOREIGN_DROP);
            }
            jobs {
                r8_1_states:
                    "A job reports each state that it passes on its way to completed or cancelled.",
                    Recorded(&["job-states-to-completed", "job-states-to-cancelled"]);
                r8_2_start_modes:
                    "The four start modes differ in when the body first runs.",
                    Recorded(&["four-start-modes", "launch-runs-after-the-parent-suspends"]);
                r8_3_lazy_start:
                    "A lazy job starts at the first `start`, `join` or `await`, and only that `start` says true.",
                    Recorded(&[
                        "join-and-await-start-a-lazy-job",
                        "lazy-asyncs-awaited-in-turn-run-in-turn",
                        "start-reports-the-first-call-only",
                    ]);
                r8_4_parent_waits:
                    "A job completes only after all its children, started or not.",
                    Recorded(&["parent-waits-for-children", "unstarted-lazy-child-blocks-the-parent"]);
                r8_5_await_gives_the_value:
                    "`await` gives the value of a deferred job, whose body runs concurrently until then.",
                    Recorded(&[
                        "three-async-requests",
                        "launch-awaits-async-on-another-dispatcher",
                        "independent-work-runs-during-io",
                    ]);
                r8_6_join_of_a_complete_job:
                    "`join` does not suspend for a complete job, and never throws that job's failure.",
                    Recorded(&["completed-join-does-not-suspend", "join-does-not-rethrow"]);
                r8_7_completion_handlers:
                    "Completion handlers run once, in the order of their registration, a waiting parent's among them.",
                    Recorded(&[
                        "completion-handlers-run-in-order",
                        "parent-completes-inside-the-last-childs-handlers",
                    ]);
                r8_8_failure_spreads:
                    "A child's failure cancels its parent and its siblings, whether or not anyone awaits it.",
                    Recorded(&[
                        "child-failure-cancels-parent-and-siblings",
                        "async-failure-cancels-parent-without-await",
                        "try-around-launch-catches-nothing",
                    ]);
                r8_9_await_throws:
                    "A cancelled `await` throws the awaited job's own exception, if it has one.",
                    Recorded(&[
                        "await-throws-the-failure-not-the-cancellation",
                        "await-of-a-sibling-throws-cancellation",
                        "await-cancelled-by-a-completing-job-throws-its-cause",
                    ]);
                r8_10_root_reports:
                    "A failure that no parent takes is reported by a `launch` to its own handler, after its children \
                     and before it completes, and is kept by an `async`.",
                    Recorded(&[
                        "root-launch-reports-but-root-async-keeps",
                        "only-the-root-handler-is-used",
                        "handler-runs-after-children-and-before-completion",
                    ]);
                r8_11_suppression:
                    "The first failure of a job suppresses the later ones, each once.",
                    Recorded(&[
                        "later-failures-are-suppressed",
                        "suppressed-exceptions-nest",
                        "same-exception-is-not-suppressed-twice",
                    ]);
                r8_12_scope_waits:
                    "`coroutine_scope` runs its body in place, waits for its children, and throws their failure \
                     without cancelling the caller.",
                    Recorded(&[
                        "coroutine-scope-runs-in-place",
                        "coroutine-scope-waits-for-children",
                        "coroutine-scope-rethrows-and-spares-the-caller",
                    ]);
                r8_13_supervision:
                    "A supervisor is not cancelled by the failure of a direct child, but cancels its children when it \
                     fails itself.",
                    Recorded(&[
                        "supervisor-scope-isolates-failures",
                        "supervisor-scope-body-failure-cancels-children",
                        "supervision-is-one-level-deep",
                    ]);
                r8_14_root_scopes:
                    "A child's failure cancels a scope that has a plain job, and spares one that has a supervisor.",
                    Recorded(&["plain-root-scope-dies-with-a-child", "supervisor-root-scope-survives-a-child"]);
                r8_15_global_scope:
                    "A coroutine of the global scope has no parent, and outlives its creator.",
                    Recorded(&["global-coroutine-outlives-its-creator", "global-launch-get-data-parse-data"]);
            }
            cancellation {
                r9_1_cooperative:
                    "A cancelled coroutine runs on until it checks or waits, and from then on every wait throws.",
                    Recorded(&["cancellation-is-cooperative", "cancelled-coroutine-fails-every-suspension"]);
                r9_2_before_the_start:
                    "Cancelled before its start, a lazy job completes at once, a default one at its dispatch, and an \
                     atomic or undispatched one runs.",
                    Recorded(&["four-start-modes-cancelled-first", "launch-in-a-cancelled-parent"]);
                r9_3_goes_down:
                    "Cancellation reaches the children of a job in the order of their creation.",
                    Recorded(&["cancellation-reaches-children-in-order", "view-model-scope-cleared"]);
                r9_4_does_not_go_up:
                    "A job that is cancelled, or throws a cancellation, spares its parent and is not reported.",
                    Recorded(&[
                        "cancelling-a-child-spares-the-parent",
                        "throwing-cancellation-is-quiet",
                        "await-of-a-cancelled-deferred-cancels-quietly",
                        "cancelling-a-scope-from-inside",
                    ]);
                r9_5_until_completion:
                    "Cancellation discards the value of a job that waits for its children, and does nothing to a \
                     complete one.",
                    Recorded(&["cancel-while-completing-discards-the-value", "cancel-after-completion-is-ignored"]);
                r9_6_finished_jobs:
                    "On a complete job `join` checks the caller's cancellation, and `await` does not.",
                    Recorded(&["join-checks-cancellation-but-await-does-not"]);
                r9_7_waiters:
                    "Cancelling a coroutine that waits for a job spares that job.",
                    Recorded(&["cancelling-a-waiter-spares-the-awaited"]);
                r9_8_failure_wins:
                    "A failure is never lost to a cancellation.",
                    Recorded(&[
                        "failure-beats-an-earlier-cancellation",
                        "failure-during-cancellation-reaches-the-parent-late",
                        "with-context-failure-beats-cancellation",
                        "resumed-exception-beats-prompt-cancellation",
                        "failure-outlives-cancellation",
                    ]);
                r9_9_prompt:
                    "A value on its way to a coroutine that is cancelled before it runs gives way to the \
                     cancellation, unless it is the result of a channel call.",
                    Recorded(&[
                        "prompt-cancellation-after-resume",
                        "with-context-discards-its-result-on-cancellation",
                    ]);
                r9_10_cancellable_wait:
                    "A cancellable wait ends with the resume or the cancellation, whichever is first, and its handler \
                     runs inside `cancel`.",
                    Recorded(&[
                        "cancellable-continuation-resumed",
                        "invoke-on-cancellation-runs-inside-cancel",
                        "login-user-with-callbacks",
                    ]);
                r9_11_cancellable_block:
                    "The block of a cancellable wait runs even in a cancelled job, and a result that it leaves is \
                     delivered without suspending.",
                    Recorded(&[
                        "cancellable-resumed-inside-its-block",
                        "cancellable-block-runs-when-already-cancelled",
                    ]);
                r9_12_plain_wait:
                    "`suspend_coroutine` ignores cancellation.",
                    Recorded(&["suspend-coroutine-ignores-cancellation"]);
                r9_13_non_cancellable:
                    "A non-cancellable body can wait in a cancelled job, though the dispatch back to its caller is \
                     checked.",
                    Recorded(&["non-cancellable-cleanup", "non-cancellable-with-a-switch-throws-on-return"]);
                r9_14_entering_a_scope:
                    "In a cancelled job `coroutine_scope` enters its body, and `with_context` does not.",
                    Recorded(&["coroutine-scope-enters-when-cancelled-but-with-context-does-not"]);
                r9_15_timeout:
                    "A timeout cancels its body and children with one exception. Once delivered, it is thrown when \
                     they have ended, even if the body caught it.",
                    Recorded(&[
                        "timeout-expires",
                        "timeout-reaches-children-as-timeout",
                        "swallowed-timeout-is-still-thrown",
                        "uncaught-timeout-only-cancels",
                        "zero-timeout-skips-the-body",
                    ]);
                r9_16_timeout_or_none:
                    "The or-none form of a timeout absorbs its own timeout, and no other.",
                    Recorded(&["timeout-or-null", "timeout-or-null-only-absorbs-its-own"]);
                r9_17_undelivered_timeout:
                    "Unlike in Kotlin, a scope whose body ends with a value returns it, if its timeout has been \
                     delivered to no operation or child.",
                    Recorded(&[
                        "timeout-waits-for-non-cancellable-work",
                        "timeout-keeps-a-received-value",
                        "timeout-keeps-a-value-through-nested-scopes",
                        "timeout-delivered-to-a-child-is-thrown",
                    ]);
            }
            dispatch {
                r10_1_yield:
                    "`yield` puts the coroutine behind the tasks that are waiting.",
                    Recorded(&["yield-is-round-robin"]);
                r10_2_timers:
                    "Timers that fall due together fire in the order of their creation, and one that is no longer \
                     needed is removed.",
                    Recorded(&[
                        "timers-tie-in-creation-order",
                        "timeout-wins-a-tie-with-its-delay",
                        "timeout-not-reached-drops-its-timer",
                    ]);
                r10_3_zero_delay:
                    "A delay of zero neither suspends nor checks for cancellation.",
                    Recorded(&["zero-delay-neither-suspends-nor-checks"]);
                r10_4_undispatched:
                    "An undispatched start bypasses the dispatcher only until the first suspension.",
                    Recorded(&["undispatched-start-ignores-the-dispatcher-once"]);
                r10_5_switch:
                    "`with_context` dispatches there and back if the dispatcher changes, and otherwise runs in place.",
                    Recorded(&[
                        "with-context-switches-there-and-back",
                        "with-context-on-the-same-dispatcher-runs-in-place",
                    ]);
                r10_6_leaving_a_scope:
                    "Leaving a scope costs a dispatch only if a child ends after the body.",
                    Recorded(&["scope-resumes-directly-only-when-its-body-ends-last"]);
                r10_7_unconfined:
                    "An unconfined coroutine runs inside whatever resumes or cancels it.",
                    Recorded(&["unconfined-follows-its-resumer", "unconfined-cancellation-runs-inside-cancel"]);
                r10_8_in_place_queue:
                    "Inside a task that runs in place, further ones wait their turn, and an unconfined `yield` \
                     suspends only for them.",
                    Recorded(&["nested-unconfined-is-queued", "unconfined-yield-needs-company"]);
                r10_9_immediate:
                    "An immediate dispatcher runs in place on its own loop and dispatches from elsewhere, and its \
                     `yield` always dispatches.",
                    Recorded(&[
                        "immediate-skips-dispatch-only-on-a",
                        "immediate-yield-still-dispatches",
                        "with-context-immediate-returns-in-place",
                    ]);
            }
            channels {
                r11_1_rendezvous:
                    "A rendezvous channel hands each value straight to a receiver, and whichever side comes first \
                     waits.",
                    Recorded(&["rendezvous-ping-pong", "pipeline-of-two-stages", "deadlock-is-stuck"]);
                r11_2_buffer:
                    "A sender runs ahead until the buffer is full.",
                    Recorded(&["buffered-sender-runs-ahead"]);
                r11_3_fairness:
                    "Waiting receivers are served in order.",
                    Recorded(&["receivers-are-served-in-order"]);
                r11_4_close_drains:
                    "Buffered values and waiting senders can still be received after `close`.",
                    Recorded(&["unlimited-drains-after-close", "close-leaves-a-suspended-sender-waiting"]);
                r11_5_close_wakes:
                    "`close` fails the waiting receivers in order.",
                    Recorded(&["close-wakes-receivers-in-order"]);
                r11_6_cancelled_sender:
                    "A cancelled sender takes its value back.",
                    Recorded(&["cancelled-sender-withdraws-its-element"]);
                r11_7_cancelled_receiver:
                    "Unlike in Kotlin, a `send` or `receive` that has taken effect returns its result even if its \
                     job is cancelled before it runs again. The next wait throws.",
                    Recorded(&["cancelled-receiver-loses-the-element", "completed-send-survives-cancellation"]);
                r11_8_ready_calls:
                    "A channel call that need not wait ignores cancellation, except for `send` on a closed channel.",
                    Recorded(&[
                        "ready-channel-ignores-cancellation",
                        "send-to-a-closed-channel-checks-cancellation-first",
                    ]);
                r11_9_blocked_calls:
                    "A channel call that must wait in a cancelled job suspends, and throws after a dispatch.",
                    Recorded(&["blocked-channel-call-dispatches-even-when-cancelled"]);
            }
            programs {
                r12_1_core:
                    "Any program of the core layer prints the trace that Kotlin does.",
                    Programs(Layer::Core);
                r12_2_structured:
                    "Any program of the structured layer prints the trace that Kotlin does.",
                    Programs(Layer::Structured);
            }
        }
    };
}
