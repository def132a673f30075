//! The whole check as `cargo test` tests.

use crate::Subject;
use crate::check::{self, Check, Selection};
use crate::rules;
use std::env;

/// Few enough for an unoptimised build, and enough to catch every planted fault.
pub(crate) const CASES: u64 = 2000;

/// Makes a module with a test for each [rule](crate::rules), in a file of integration tests or a `#[cfg(test)]` module.
///
/// ```
/// # use corobench_conformance::Subject;
/// # fn my_backend() -> Subject { Subject::model() }
/// corobench_conformance::suite!(conformance, my_backend());
/// # fn main() {}
/// ```
///
/// The test of a rule that the backend cannot keep is ignored, with the reason, and so is never counted as passed:
///
/// ```
/// # use corobench_conformance::Subject;
/// # fn my_backend() -> Subject { Subject::model() }
/// corobench_conformance::suite!(conformance, my_backend(), cannot r3_7_abandoned: "dropping runs `finally`");
/// # fn main() {}
/// ```
///
/// The variables `COROBENCH_SEED` (1 by default) and `COROBENCH_CASES` (2,000) choose the generated scenarios.
#[macro_export]
macro_rules! suite {
    ($module:ident, $subject:expr $(, cannot $rule:ident: $reason:literal)* $(,)?) => {
        #[cfg(test)]
        mod $module {
            #[allow(unused_imports)]
            use super::*;

            fn subject_under_test() -> $crate::Subject {
                $subject
            }

            $crate::each_rule!($crate::rule_tests, (($) $($rule $reason)*));
            // A rule that does not exist is a compile error.
            $(const _: fn() = self::$rule;)*
        }
    };
}

/// The tests of [`suite!`]. A macro can compare names only by matching them, hence the inner one, for which `$d` is `$`.
#[doc(hidden)]
#[macro_export]
macro_rules! rule_tests {
    ((($d:tt) $($skipped:ident $reason:literal)*) $($group:ident { $($rule:ident: $sentence:literal, $evidence:expr;)* })*) => {
        macro_rules! rule_test {
            $(($skipped $d($d test:tt)*) => { #[ignore = $reason] $d($d test)* };)*
            ($d other:ident $d($d test:tt)*) => { $d($d test)* };
        }
        $($(rule_test! {
            $rule
            #[test]
            fn $rule() {
                $crate::test_rule(subject_under_test(), env!("CARGO_PKG_NAME"), module_path!(), stringify!($rule));
            }
        })*)*
    };
}

/// The body of a test of [`suite!`]. Its workers are copies of the test program that run the same test.
#[doc(hidden)]
pub fn test_rule(subject: Subject, package: &str, module: &str, rule: &str) {
    let subjects = [subject];
    check::serve(&subjects);
    if let Some(reason) = rules::find(rule).and_then(|rule| subjects[0].excuse(rule)) {
        panic!(
            "the backend cannot keep this rule: to skip it, give `suite!` the argument `cannot {rule}: {reason:?}`"
        );
    }
    let setting = |variable, default| {
        env::var(variable).map_or(default, |text| {
            text.parse().unwrap_or_else(|_| panic!("{variable} is not a whole number"))
        })
    };
    let test = module.split("::").skip(1).chain([rule]).collect::<Vec<_>>().join("::");
    let check = Check {
        selection: Selection::Rules(rule.into()),
        seed: setting("COROBENCH_SEED", 1),
        cases: setting("COROBENCH_CASES", CASES),
        worker_arguments: worker_arguments(&test),
        ..Check::default()
    };
    let outcome = check.run(&subjects, |_| {}).unwrap_or_else(|error| panic!("{error}"));
    if let Some(failure) = outcome.failures().next() {
        let Check { seed, cases, .. } = check;
        // Some faults show only in optimised code.
        let profile = if cfg!(debug_assertions) { "" } else { " --release" };
        panic!(
            "{failure}\n  Replay: COROBENCH_SEED={seed} COROBENCH_CASES={cases} \
             cargo test{profile} -p {package} -- --exact {test}"
        );
    }
}

/// Makes a test program run this one test, and let it print.
pub(crate) fn worker_arguments(test: &str) -> Vec<String> {
    [test, "--exact", "--include-ignored", "--nocapture"].map(String::from).into()
}
