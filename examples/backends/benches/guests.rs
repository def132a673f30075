//! Both backends in the check, every workload and the report, beside the usual contenders.

use corobench_benches::{Contender, Suite};
use corobench_example_backends::{OnGenawaiter, OnGenerator};

fn main() -> std::process::ExitCode {
    Suite::standard()
        .with(Contender::direct::<OnGenerator>("on-generator"))
        .with(Contender::futures::<OnGenawaiter>("on-genawaiter"))
        .main()
}
