//! Paired ratios, their intervals and the displayed times, on simulated runs.

use std::collections::BTreeSet;

use corobench_reports::{
    Estimate, Figure, Metric, Results, Workload, find_imprecise_headlines, summary,
};

use crate::simulation::{Machine, Model};
use crate::synthetic::{assert_says, case, published, set, steady};

const TWO_BACKENDS: [Model; 2] = [Model::new("stackless", 10.0), Model::new("stackful", 30.0)];

/// The ratio of the second case to the first.
fn estimate_ratio(results: &Results) -> Estimate {
    results.cases[1].figures[0].estimate_ratio(&results.cases[0].figures[0]).unwrap()
}

fn contains(estimate: Estimate, value: f64) -> bool {
    (estimate.low..=estimate.high).contains(&value)
}

/// The `value` column of the CSV, in the order of the cases.
fn read_csv_values(results: &Results) -> Vec<f64> {
    let text = published(results, "results.csv");
    text.lines().skip(1).map(|line| line.split(',').nth(3).unwrap().parse().unwrap()).collect()
}

/// The last cell of the first row of the summary's table.
fn read_verdict(results: &Results) -> String {
    let markdown = summary(results).markdown();
    markdown.lines().nth(2).unwrap().rsplit('|').nth(1).unwrap().trim_matches([' ', '*']).to_owned()
}

#[test]
fn paired_intervals_cover_the_true_ratio_95_times_in_100() {
    let mut machine = Machine::new(1);
    for round_count in [3, 5, 8, 15] {
        let runs = (0..1000).map(|_| machine.run(&[("switch", &TWO_BACKENDS)], round_count));
        let covered_count = runs.filter(|results| contains(estimate_ratio(results), 3.0)).count();
        assert!((925..=975).contains(&covered_count), "{round_count} rounds: {covered_count}");
    }
}

#[test]
fn unpaired_intervals_cover_the_true_value_95_times_in_100_at_one_speed() {
    let mut machine = Machine::new(2).with_constant_speed(false);
    let (mut time_count, mut ratio_count) = (0, 0);
    for _ in 0..1000 {
        let mut results = machine.run(&[("switch", &TWO_BACKENDS)], 7);
        results.cases[0].figures[0].rotations.clear();
        time_count += u32::from(contains(results.cases[0].figures[0].estimate().unwrap(), 10.0));
        ratio_count += u32::from(contains(estimate_ratio(&results), 3.0));
    }
    assert!((925..=975).contains(&time_count), "{time_count}");
    assert!((925..=975).contains(&ratio_count), "{ratio_count}");
}

#[test]
fn pairing_removes_the_machine_speed_from_the_interval() {
    let mut results = Machine::new(3).run(&[("switch", &TWO_BACKENDS)], 12);
    let paired = estimate_ratio(&results);
    results.cases[0].figures[0].rotations.clear();
    let unpaired = estimate_ratio(&results);
    assert!(paired.high / paired.low < 1.1, "{paired:?}");
    assert!(unpaired.high / unpaired.low > 1.5, "{unpaired:?}");
}

#[test]
fn extra_rounds_for_imprecise_headlines_keep_coverage_and_add_no_bias() {
    let mut machine = Machine::new(4);
    let workloads = [("switch", &TWO_BACKENDS[..])];
    let (mut extended_count, mut covered_count, mut log_error) = (0, 0, 0.0);
    for _ in 0..500 {
        let mut results = machine.run(&workloads, 6);
        if find_imprecise_headlines(&results) == ["switch"] {
            machine.add_rounds(&mut results, &workloads, 6);
            extended_count += 1;
        }
        let ratio = estimate_ratio(&results);
        covered_count += u32::from(contains(ratio, 3.0));
        log_error += (ratio.value / 3.0).ln() / 500.0;
    }
    assert!((100..400).contains(&extended_count), "{extended_count}");
    assert!(covered_count >= 455, "{covered_count}");
    assert!(log_error.abs() < 0.003, "{log_error}");
}

#[test]
fn the_choice_of_imprecise_headlines_ignores_which_side_is_ahead() {
    for (layout_noise, expected) in [(0.001, &[][..]), (0.2, &["switch"][..])] {
        for stackful_ns in [3.0, 10.0, 30.0] {
            let mut machine = Machine::new(5);
            machine.layout_noise = layout_noise;
            let models = [Model::new("stackless", 10.0), Model::new("stackful", stackful_ns)];
            let results = machine.run(&[("switch", &models), ("login", &models)], 6);
            assert_eq!(find_imprecise_headlines(&results), expected);
        }
    }
}

#[test]
fn displayed_times_match_the_paired_ratio_and_the_verdict() {
    let models = [TWO_BACKENDS[0], TWO_BACKENDS[1], Model::new("async", 20.0)];
    let mut machine = Machine::new(13);
    for _ in 0..10 {
        let results = machine.run(&[("switch", &models)], 10);
        let times = read_csv_values(&results);
        let ratio = times[1] / times[0];
        assert_says(read_verdict(&results), &format!("stackless {ratio:.2}×"));
        assert!((ratio / estimate_ratio(&results).value).ln().abs() < 0.03, "{times:?}");
    }
}

#[test]
fn ratios_of_displayed_times_repeat_over_eight_runs() {
    let models = [
        Model::new("stackless", 10.0),
        Model::new("stackful", 30.0).with_sensitivity(0.9),
        Model::new("async", 20.0).with_sensitivity(1.1),
    ];
    let names = Vec::from_iter((0..9).map(|index| format!("program{index}")));
    let workloads = Vec::from_iter(names.iter().map(|name| (name.as_str(), &models[..])));
    let mut machine = Machine::new(6);
    let mut ratios = vec![Vec::new(); names.len()];
    for _ in 0..8 {
        let results = machine.run(&workloads, 6);
        let times = read_csv_values(&results);
        for (times, ratios) in times.chunks(3).zip(&mut ratios) {
            ratios.push(times[1] / times[0]);
        }
    }
    let mut spreads: Vec<f64> = (ratios.iter())
        .map(|ratios| {
            ratios.iter().copied().fold(0.0, f64::max)
                / ratios.iter().copied().fold(f64::MAX, f64::min)
        })
        .collect();
    spreads.sort_by(f64::total_cmp);
    assert!(spreads[4] <= 1.1 && spreads[8] <= 1.35, "{spreads:?}");
}

#[test]
fn reruns_never_give_both_a_tie_and_a_win_near_the_tie_band() {
    let mut machine = Machine::new(7);
    machine.layout_noise = 0.015;
    let mut all_verdicts = BTreeSet::new();
    for true_ratio in [1.0, 1.03, 1.05, 1.07, 1.1, 1.15] {
        let models = [Model::new("stackless", 100.0), Model::new("stackful", 100.0 * true_ratio)];
        let verdicts: BTreeSet<String> = (0..50)
            .map(|_| read_verdict(&machine.run(&[("switch", &models)], 6)))
            .map(|verdict| verdict.split(' ').next().unwrap().to_owned())
            .filter(|verdict| verdict != "inconclusive")
            .collect();
        assert!(verdicts.len() <= 1, "{true_ratio}: {verdicts:?}");
        all_verdicts.extend(verdicts);
    }
    assert_eq!(Vec::from_iter(all_verdicts), ["stackless", "tie"]);
}

#[test]
fn contenders_that_share_only_a_reference_are_still_paired() {
    let reference = Model::new("async", 50.0);
    let mut results = Machine::new(8)
        .with_constant_speed(false)
        .run(&[("ring", &[TWO_BACKENDS[0], reference])], 6);
    let mut slow = Machine::new(9)
        .with_constant_speed(true)
        .run(&[("ring", &[TWO_BACKENDS[1], reference])], 6);
    for figure in slow.cases.iter_mut().flat_map(|case| &mut case.figures) {
        figure.rotations.iter_mut().flatten().for_each(|rotation| *rotation += 1000);
    }
    let Figure { samples, rotations, .. } = slow.cases.pop().unwrap().figures.remove(0);
    let merged = &mut case(&mut results, "ring", "async").figures[0];
    merged.samples.extend(samples);
    merged.rotations.extend(rotations);
    results.cases.extend(slow.cases);

    let times = read_csv_values(&results);
    assert!((2.8..3.2).contains(&(times[2] / times[0])), "{times:?}");
    assert!(!read_verdict(&results).contains("unpaired"));
}

#[test]
fn one_configuration_has_the_same_times_under_two_names_whatever_its_peers() {
    let models = [TWO_BACKENDS[0], TWO_BACKENDS[1], Model::new("corosensei", 5.0)];
    let mut results = Machine::new(10).run(&[("switch", &models)], 6);
    results.workloads.push(Workload::new("alias", results.workloads[0].group));
    results.cases.extend_from_within(..2);
    results.cases[3..].iter_mut().for_each(|case| case.workload = "alias".into());
    let times = read_csv_values(&results);
    assert_eq!(times[..2], times[3..]);
}

#[test]
fn unpaired_times_are_marked_and_the_machine_state_is_stated() {
    let mut results = Machine::new(11).run(&[("switch", &TWO_BACKENDS)], 6);
    set(&mut results, "switch", "go", Metric::TIME, steady(100.0));
    results.environment.contention =
        Some(corobench_reports::Contention { other_cores: 0.4, stolen_cores: 0.1 });
    let csv = published(&results, "results.csv");
    let marked_rows = Vec::from_iter(csv.lines().filter(|line| line.ends_with(",unpaired")));
    assert!(matches!(marked_rows[..], [row] if row.starts_with("switch,go,")), "{csv}");

    let page = published(&results, "index.html");
    for expected in [
        "go†",
        "† Unpaired",
        "the reference loop took",
        "other processes used 0.40 cores and the host stole 0.10",
        "The machine was noisy: 0.5 cores",
    ] {
        assert_says(&page, expected);
    }
    assert!(!page.contains("Every time is unpaired"));
}

#[test]
fn displayed_ratios_do_not_depend_on_how_many_rounds_were_slow() {
    // The ratio is 3 at the fast speed and 3 / 1.25 at the slow one.
    let models = [TWO_BACKENDS[0], TWO_BACKENDS[1].with_sensitivity(0.68)];
    let workloads = [("switch", &models[..])];
    for slow_count in [3, 7] {
        let mut machine = Machine::new(12).with_constant_speed(true);
        machine.layout_noise = 0.005;
        let mut results = machine.run(&workloads, slow_count);
        machine.with_constant_speed(false).add_rounds(&mut results, &workloads, 10 - slow_count);
        let times = read_csv_values(&results);
        assert!((2.64..2.73).contains(&(times[1] / times[0])), "{slow_count}: {times:?}");
    }
}

#[test]
fn intervals_of_displayed_times_cover_the_time_midway_between_the_speeds() {
    let names = Vec::from_iter((0..100).map(|index| format!("program{index}")));
    let workloads = Vec::from_iter(names.iter().map(|name| (name.as_str(), &TWO_BACKENDS[..])));
    let csv = published(&Machine::new(14).run(&workloads, 9), "results.csv");
    let intervals = csv.lines().filter(|line| line.contains(",stackless,")).map(|line| {
        let numbers = Vec::from_iter(line.split(',').filter_map(|field| field.parse::<f64>().ok()));
        (numbers[1], numbers[2])
    });
    let expected = 10.0 * 2_f64.sqrt();
    let is_narrow_and_right =
        |&(low, high): &(f64, f64)| low <= expected && expected <= high && high < 1.3 * low;
    let covered_count = intervals.filter(is_narrow_and_right).count();
    assert!(covered_count >= 88, "{covered_count}");
}

#[test]
fn rounds_that_only_one_backend_has_do_not_distort_the_displayed_ratio() {
    let mut machine = Machine::new(15).with_constant_speed(false);
    let mut results = machine.run(&[("hanoi", &TWO_BACKENDS)], 4);
    machine.with_constant_speed(true).add_rounds(&mut results, &[("hanoi", &TWO_BACKENDS[..1])], 9);
    let times = read_csv_values(&results);
    assert!((times[1] / times[0] / estimate_ratio(&results).value).ln().abs() < 0.01, "{times:?}");
}

#[test]
fn reported_intervals_cover_a_ratio_that_depends_on_the_speed() {
    let models = [TWO_BACKENDS[0], TWO_BACKENDS[1].with_sensitivity(0.8)];
    let names = Vec::from_iter((0..300).map(|index| format!("program{index}")));
    let workloads = Vec::from_iter(names.iter().map(|name| (name.as_str(), &models[..])));
    let table = summary(&Machine::new(16).run(&workloads, 7)).markdown();
    let intervals = table.lines().filter_map(|line| {
        let (low, high) = line.rsplit_once('(')?.1.split_once(')')?.0.split_once('–')?;
        Some(low.parse::<f64>().ok()?..=high.parse().ok()?)
    });
    // Midway between 3 at the fast speed and 3 / 2^0.2 at the slow one.
    let expected = 3.0 / 2_f64.powf(0.1);
    let covered_count = intervals.filter(|interval| interval.contains(&expected)).count();
    assert!((270..=297).contains(&covered_count), "{covered_count}");
}
