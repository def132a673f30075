//! Every rule, as a test of each backend.

use corobench_conformance::{Subject, suite};
use corobench_example_backends::{OnGenawaiter, OnGenerator};

suite!(on_generator, Subject::direct::<OnGenerator>("on-generator"));
suite!(on_genawaiter, Subject::futures::<OnGenawaiter>("on-genawaiter"));
