//! Fits `time = contender effect × rotation effect` by Tukey's median polish.

use std::collections::BTreeMap;

use super::{CONFIDENCE, Estimate, RotationLogs, SpeedStrata, StratifiedRounds, median};
use crate::Figure;

/// Rows that are linked only through one reference converge slowest: their error halves each time.
const MAX_ITERATIONS: usize = 20;
const TOLERANCE: f64 = 1e-4;

/// The logarithm of each rotation's effect on `figures`. The effects' mean over `strata` is zero,
/// so removing them leaves times midway between the machine's speeds.
pub fn fit_rotation_effects<'a>(
    figures: impl IntoIterator<Item = &'a Figure>,
    strata: &SpeedStrata,
) -> RotationLogs {
    let rows: Vec<_> = figures.into_iter().map(|figure| RotationLogs::new(figure).0).collect();
    let rows = drop_unshared_rotations(&rows);
    let mut effects: BTreeMap<u64, f64> =
        rows.iter().flat_map(BTreeMap::keys).map(|&rotation| (rotation, 0.0)).collect();
    for _ in 0..MAX_ITERATIONS {
        let row_effects: Vec<f64> = (rows.iter())
            .map(|row| median(row.iter().map(|(rotation, log)| log - effects[rotation])))
            .map(Option::unwrap_or_default)
            .collect();
        let mut largest_step = 0.0;
        for (rotation, effect) in &mut effects {
            let residuals = (rows.iter().zip(&row_effects))
                .filter_map(|(row, row_effect)| Some(row.get(rotation)? - row_effect));
            let updated = median(residuals).expect("each rotation comes from a row");
            largest_step = f64::max(largest_step, (updated - *effect).abs());
            *effect = updated;
        }
        if largest_step < TOLERANCE {
            break;
        }
    }
    let slices: Vec<_> =
        effects.iter().map(|(&rotation, &effect)| vec![(rotation, effect)]).collect();
    let center = strata.combine_rounds(&slices).unwrap_or_default();
    effects.values_mut().for_each(|effect| *effect -= center);
    RotationLogs(effects)
}

/// A rotation that only one row has fits any effect of that row exactly, and so would hold the
/// row's median at its initial value. A row that shares no rotation keeps all of them.
fn drop_unshared_rotations(rows: &[BTreeMap<u64, f64>]) -> Vec<BTreeMap<u64, f64>> {
    let is_shared =
        |rotation: &u64| rows.iter().filter(|row| row.contains_key(rotation)).count() > 1;
    let mut rows = rows.to_vec();
    for row in rows.iter_mut().filter(|row| row.keys().any(is_shared)) {
        row.retain(|rotation, _| is_shared(rotation));
    }
    rows
}

/// The time of `figure` with `rotation_effects` removed; `None` if they share no rotation.
///
/// The interval's width comes from the rounds as they were measured, within each speed. Rotation
/// effects are fitted to these same samples, so the adjusted rounds would vary too little.
pub fn estimate_adjusted_time(
    figure: &Figure,
    rotation_effects: &RotationLogs,
    strata: &SpeedStrata,
) -> Option<Estimate> {
    let log_time = strata.combine_rounds(&rotation_effects.subtract_from(figure))?;
    let rounds = StratifiedRounds::new(figure, &strata.smoothed_reference, strata);
    Some(match rounds.and_then(|rounds| rounds.estimate_mean(strata.slow_weight)) {
        Some(log_mean) => {
            Estimate::from_log_interval(log_time.exp(), log_time, log_mean.margin(CONFIDENCE))
        }
        None => figure.estimate()?.with_value(log_time.exp()),
    })
}
