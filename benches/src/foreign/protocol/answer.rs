//! Reads what a peer printed.

use corobench_harness::{AnyWorkload, Checksum, Failure, Method, ProcessResult};
use corobench_reports::Metric;

use crate::workloads::Parked;

/// Each line that is not blank, as its first word and the rest.
pub(in crate::foreign) fn lines(output: &str) -> impl Iterator<Item = (&str, &str)> {
    output.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (word, rest.trim_start())
    })
}

struct Sample {
    iterations: u64,
    checksum: Checksum,
    /// Nanoseconds, or bytes for a memory workload.
    amount: u64,
}

impl Sample {
    fn parse(numbers: &str) -> Option<Sample> {
        let [iterations, checksum, count, amount] =
            *numbers.split_whitespace().collect::<Vec<_>>().as_array()?;
        // Many languages have only signed integers.
        let signed = || checksum.parse().map(i64::cast_unsigned);
        Some(Sample {
            iterations: iterations.parse().ok().filter(|&iterations| iterations > 0)?,
            checksum: Checksum {
                sum: checksum.parse().or_else(|_| signed()).ok()?,
                count: count.parse().ok()?,
            },
            amount: amount.parse().ok().filter(|&amount| amount > 0)?,
        })
    }
}

pub(super) fn read(output: &str, workload: &AnyWorkload) -> Result<ProcessResult, Failure> {
    let mut reading = ProcessResult::default();
    let mut amounts = Vec::new();
    for (word, rest) in lines(output) {
        let refuse = |expected| {
            Failure::Failed(format!("printed `{word:.40} {rest:.100}`; expected {expected}"))
        };
        match word {
            "sample" => {
                let sample = Sample::parse(rest).ok_or_else(|| {
                    refuse("`sample ITERATIONS CHECKSUM COUNT AMOUNT`: whole numbers, the first and last above 0")
                })?;
                reading.iterations = reading.iterations.wrapping_add(sample.iterations);
                reading.checksum += sample.checksum;
                amounts.push(
                    sample.amount as f64 / sample.iterations as f64 / workload.operation_count(),
                );
            }
            "note" => reading.note = rest.to_owned(),
            "skip" => return Err(Failure::Skipped(rest.to_owned())),
            _ => return Err(refuse("`sample`, `note` or `skip`")),
        }
    }
    reading.samples = match (workload.method(), amounts.len()) {
        (_, 0) => return Err(Failure::Failed("printed no sample".into())),
        (Method::Warm, count) => vec![(Metric::TIME, amounts.split_off(count / 2))],
        (Method::Memory, 1) => vec![
            (Metric::RESIDENT_BYTES, amounts),
            (Metric::MAX_LIVE, vec![reading.iterations as f64]),
        ],
        (Method::Cold, 1) => vec![(Metric::TIME, amounts)],
        (_, count) => {
            return Err(Failure::Failed(format!("printed {count} samples; expected one")));
        }
    };
    reading.limit_reached =
        workload.downcast_ref::<Parked>().is_some_and(|parked| reading.iterations < parked.live);
    Ok(reading)
}

#[cfg(test)]
mod tests {
    use corobench_harness::Workload;

    use super::*;
    use crate::workloads::{CreateCold, Switch};

    const SWITCH: Switch = Switch { batch: 10 };
    const PARKED: Parked = Parked { live: 100 };
    const COLD: CreateCold = CreateCold { live: 10 };

    #[test]
    fn the_warm_up_is_checked_but_not_timed() {
        let output =
            "sample 1 55 10 9000\r\n\nnote so it goes\nsample 2 110 20 100\nsample\t4  220 40 160";
        let reading = read(output, &SWITCH.into()).unwrap();
        assert_eq!((reading.iterations, reading.checksum), (7, SWITCH.expected().times(7)));
        assert_eq!(reading.samples, [(Metric::TIME, vec![5.0, 4.0])]);
        assert_eq!(reading.note, "so it goes");
    }

    #[test]
    fn a_checksum_may_be_signed_or_unsigned() {
        for checksum in ["-1", "18446744073709551615"] {
            let reading = read(&format!("sample 1 {checksum} 10 50"), &SWITCH.into()).unwrap();
            assert_eq!(reading.checksum.sum, u64::MAX);
        }
    }

    #[test]
    fn memory_is_per_coroutine_that_was_parked() {
        let reading = read("sample 80 80 80 4000", &PARKED.into()).unwrap();
        let expected = [(Metric::RESIDENT_BYTES, vec![50.0]), (Metric::MAX_LIVE, vec![80.0])];
        assert_eq!(reading.samples, expected);
    }

    #[test]
    fn parking_all_that_were_asked_for_is_no_ceiling() {
        let is_limited = |output| read(output, &PARKED.into()).unwrap().limit_reached;
        assert!(!is_limited("note heap only\nsample 100 100 100 4000"));
        assert!(is_limited("note out of stacks\nsample 80 80 80 4000"));
    }

    #[test]
    fn a_peer_can_skip() {
        assert_eq!(read("skip no /proc", &PARKED.into()), Err(Failure::Skipped("no /proc".into())));
    }

    #[test]
    fn nonsense_fails_with_its_cause() {
        for (output, workload, cause) in [
            ("", SWITCH.into(), "no sample"),
            ("Hello, world", SWITCH.into(), "`Hello, world`"),
            ("sample 1 55 10", SWITCH.into(), "`sample 1 55 10`"),
            ("sample 0 0 0 5", SWITCH.into(), "above 0"),
            ("sample 1 55 10 0", SWITCH.into(), "above 0"),
            ("sample 1 55 10 NaN", SWITCH.into(), "whole numbers"),
            ("sample 1 55 10 5\nsample 1 55 10 5", AnyWorkload::from(COLD), "2 samples"),
        ] {
            let Err(Failure::Failed(reason)) = read(output, &workload) else {
                panic!("accepted {output:?}")
            };
            assert!(reason.contains(cause), "{reason}");
        }
    }
}
