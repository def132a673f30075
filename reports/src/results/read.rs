//! Reading and validating a results file.

use std::collections::HashSet;
use std::fs::File;
use std::hash::Hash;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use super::{Case, FORMAT, Figure, Results};
use crate::Error;
use crate::words::printable;

const MAX_MEBIBYTES: u64 = 64;
const MAX_CONTENDERS: usize = 100;
const MAX_WORKLOADS: usize = 2000;
const MAX_METRICS: usize = 32;
const MAX_RULES: usize = 2000;

impl Results {
    /// The name of the results file in an output folder.
    pub(crate) const FILE: &str = "results.json";

    /// Reads a results file, or the `results.json` of a folder.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is malformed, has another format or is past a limit.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let path = if path.is_dir() { path.join(Self::FILE) } else { path.to_owned() };
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take((MAX_MEBIBYTES << 20) + 1).read_to_end(&mut bytes))
            .map_err(Error::io("read", &path))?;
        Self::parse(&bytes).map_err(|cause| Error::Invalid { path, cause: printable(&cause) })
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        /// Read first, because a newer format may differ in everything else.
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `format`")]
        struct Header {
            format: u64,
        }

        if bytes.len() as u64 > MAX_MEBIBYTES << 20 {
            return Err(format!("the file is larger than the limit of {MAX_MEBIBYTES} MiB"));
        }
        let text = str::from_utf8(bytes).map_err(|error| format!("not UTF-8 text: {error}"))?;
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Err("the file is empty".to_owned());
        }
        let explain = |error: serde_json::Error| match error.is_eof() {
            true => format!("the file is cut short: {error}"),
            false => format!("not a valid results file: {error}"),
        };
        let Header { format } = serde_json::from_str(text).map_err(explain)?;
        if format != u64::from(FORMAT) {
            let advice = if format > FORMAT.into() { "; a newer corobench wrote it" } else { "" };
            return Err(format!("`format` is {format}, and this version reads {FORMAT}{advice}"));
        }
        let mut results: Self = serde_json::from_str(text).map_err(explain)?;
        results.validate()?;
        results.migrate();
        Ok(results)
    }

    fn validate(&self) -> Result<(), String> {
        within("contenders", self.contenders.len(), MAX_CONTENDERS)?;
        within("workloads", self.workloads.len(), MAX_WORKLOADS)?;
        within("differences", self.differences.len(), MAX_RULES)?;
        let columns: HashSet<_> =
            self.differences.iter().flat_map(|it| it.backends.keys()).collect();
        within("backends in `differences`", columns.len(), MAX_CONTENDERS)?;
        if let Some(conformance) = &self.conformance {
            within("checked backends", conformance.backends.len(), MAX_CONTENDERS)?;
            within("rules", conformance.rules.len(), MAX_RULES)?;
        }
        let figures = self.cases.iter().flat_map(|case| &case.figures);
        let metrics: HashSet<_> = figures.map(|figure| &figure.metric).collect();
        within("metrics", metrics.len(), MAX_METRICS)?;

        let contenders = distinct("contenders", self.contenders.iter().map(|it| &it.name))?;
        let workloads = distinct("workloads", self.workloads.iter().map(|it| &it.name))?;
        for (index, workload) in self.workloads.iter().enumerate() {
            if let Some(key) =
                workload.swept.iter().find(|key| !workload.parameters.contains_key(*key))
            {
                let name = &workload.name;
                return Err(format!(
                    "workloads[{index}] ({name}): `swept` has `{key}`, which is not among its `parameters`"
                ));
            }
        }
        if let Some(figure) = &self.reference_loop {
            validate_figure(figure).map_err(|cause| format!("reference_loop: {cause}"))?;
        }
        distinct("cases", self.cases.iter().map(|case| (&case.workload, &case.contender)))?;
        for (index, case) in self.cases.iter().enumerate() {
            let checked = if !workloads.contains(&case.workload) {
                Err("its workload is not among `workloads`".to_owned())
            } else if !contenders.contains(&case.contender) {
                Err("its contender is not among `contenders`".to_owned())
            } else {
                validate_figures(case)
            };
            checked.map_err(|cause| {
                format!("cases[{index}] ({} on {}): {cause}", case.contender, case.workload)
            })?;
        }
        Ok(())
    }
}

fn validate_figures(case: &Case) -> Result<(), String> {
    distinct("figures", case.figures.iter().map(|figure| &figure.metric))?;
    if case.is_measured() && case.figures.is_empty() {
        return Err("it is `measured`, but has no figures".to_owned());
    }
    if let Some(share) = case.worker_shares.iter().find(|share| !(0.0..=1.0).contains(*share)) {
        return Err(format!("`worker_shares` has {share:?}, outside 0 to 1"));
    }
    case.figures.iter().try_for_each(validate_figure)
}

fn validate_figure(figure: &Figure) -> Result<(), String> {
    let (metric, range) = (&figure.metric, Figure::RANGE);
    if let Some(sample) = figure.samples.iter().flatten().find(|sample| !range.contains(*sample)) {
        return Err(format!("{metric} has the sample {sample:?}, outside 0 to {:e}", range.end()));
    }
    if !figure.rotations.is_empty() && !figure.is_paired() {
        return Err(format!("the `rotations` of {metric} do not have one entry for each sample"));
    }
    Ok(())
}

fn within(what: &str, count: usize, limit: usize) -> Result<(), String> {
    if count <= limit { Ok(()) } else { Err(format!("{count} {what}, and the limit is {limit}")) }
}

fn distinct<T: Eq + Hash>(list: &str, keys: impl Iterator<Item = T>) -> Result<HashSet<T>, String> {
    let mut seen = HashSet::new();
    for (index, key) in keys.enumerate() {
        if !seen.insert(key) {
            return Err(format!("{list}[{index}] repeats an earlier entry"));
        }
    }
    Ok(seen)
}
