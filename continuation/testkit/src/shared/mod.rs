//! The tests that every [`Backend`](crate::Backend) must pass. Add a new one to [`shared_tests`](crate::shared_tests).
#![allow(missing_docs, reason = "a test's name says what it checks")]

pub mod dropping;
pub mod intercepting;
pub mod panicking;
pub mod pinning;
pub mod resuming;
pub mod scoping;
pub mod sequencing;

/// Defines a module of tests for each situation, on the given [`Backend`](crate::Backend).
#[macro_export]
macro_rules! shared_tests {
    ($backend:ident) => {
        $crate::shared_tests!($backend, dropping:
            locals_drop_innermost_first_and_nothing_else_runs
            before_the_start
            inside_its_own_wait
            inside_the_operation_of_another_coroutine
            a_destructor_can_resume_another_coroutine
            a_forgotten_coroutine_is_left_alone
            coroutines_that_own_each_other_drop_without_recursion
            no_ending_leaks
        );
        $crate::shared_tests!($backend, intercepting:
            once_for_all_frames_and_resumes
            never_if_no_resume_is_intercepted
            a_task_that_is_dropped_destroys_its_coroutine
            a_panic_releases_it
        );
        $crate::shared_tests!($backend, panicking:
            no_frame_catches_it_and_locals_drop_innermost_first
            before_any_suspension
            through_the_frames_of_another_backend
            in_the_first_phase_of_an_operation
            in_a_wait_goes_to_the_resumer_and_destroys_the_coroutine
            in_the_completion_goes_to_the_resumer
            in_the_destructor_of_a_callee_that_returns
            in_a_destructor_during_destruction_spares_the_other_frames
            a_resumer_that_is_unwinding_does_not_disturb_the_coroutine
        );
        $crate::shared_tests!($backend, pinning:
            a_body_moves_freely_until_it_starts
            only_a_stack_is_pinned_by_starting
            a_local_body_is_pinned_at_creation
            a_resume_elsewhere_is_posted_home
            a_drop_elsewhere_is_posted_home
            try_resume_elsewhere_hands_it_back
            a_local_callee_pins_its_caller_for_good
            an_interceptor_is_not_trusted_to_find_the_home
            nothing_is_pinned_where_its_interceptor_cannot_run_it
            a_coroutine_whose_home_has_exited_is_lost
            mail_that_is_left_at_exit_is_lost
            block_on_returns_if_its_coroutine_is_lost
            one_left_in_a_thread_local_is_destroyed_or_lost
            one_can_run_while_its_thread_exits
        );
        $crate::shared_tests!($backend, resuming:
            nothing_runs_before_the_first_resume
            an_exception_at_the_start_skips_the_body
            an_exception_passes_through_each_caller
            calls_and_ready_operations_are_not_suspensions
            resuming_inside_the_wait_is_a_suspension
            another_coroutine_can_be_resumed_inside_an_operation
            waits_that_proceed_do_not_grow_the_stack
            a_callback_from_a_plain_thread_completes
            an_early_callback_from_another_thread_goes_on_here
        );
        $crate::shared_tests!($backend, scoping:
            each_scope_has_its_context_until_it_exits
            the_exit_can_wait_and_replace_the_result
            a_scope_that_refuses_skips_its_code_and_its_exit
            a_scope_cannot_change_the_interceptor
            destruction_skips_the_exits_and_frees_the_contexts
        );
    };
    ($backend:ident, $situation:ident: $($test:ident)*) => {
        mod $situation {
            $(#[test]
            fn $test() {
                $crate::shared::$situation::$test::<super::$backend>();
            })*
        }
    };
}
