//! The output folder. Nothing in it is ever half written, and no measurement is silently lost.

mod staged;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fmt, fs};

use staged::{Staged, claim, is_occupied};

use crate::analysis::ResultsIndex;
use crate::{Error, Results, Target, charts, csv, exhibits, markdown, page};

const PAGE: &str = "index.html";
const TABLE: &str = "results.csv";

/// A folder that takes `index.html`, `results.json` and `results.csv`.
#[derive(Debug)]
pub struct Output {
    folder: PathBuf,
    checkpoint: OnceLock<PathBuf>,
    targets: Vec<Target>,
}

impl Output {
    /// Creates the folder. Call it before measuring, so that a bad folder costs no time.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or someone else's file has the name of one of ours.
    pub fn prepare(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder).map_err(Error::io("create the folder", folder))?;
        let folder = std::path::absolute(folder).map_err(Error::io("find", folder))?;
        let output = Self { folder, checkpoint: OnceLock::new(), targets: Vec::new() };
        output.claim_files()?;
        Staged::new(&output.folder.join(Results::FILE), b"a trial")?;
        Ok(output)
    }

    /// Makes the page show `targets` beside what each run measured.
    #[must_use]
    pub fn with_targets(self, targets: Vec<Target>) -> Self {
        Self { targets, ..self }
    }

    /// Saves an unfinished run as `partial-TIME.json`, beside the results of earlier runs, and
    /// returns that path. Each call replaces the last, and [`publish`](Self::publish) removes it.
    ///
    /// # Errors
    ///
    /// If the file cannot be written; the last checkpoint then stays.
    pub fn checkpoint(&self, results: &Results) -> Result<&Path, Error> {
        let mut partial = results.clone();
        partial.run.interrupted = true;
        let path = self.checkpoint.get_or_init(|| self.unused_name("partial", results));
        Staged::new(path, partial.to_json().as_bytes())?.commit()?;
        Ok(path)
    }

    /// Writes all three files. Earlier results that these do not supersede are kept under
    /// another name.
    ///
    /// # Errors
    ///
    /// If a file cannot be written; none is then replaced.
    pub fn publish(&self, results: &Results) -> Result<Written, Error> {
        let earlier = self.claim_files()?;
        let json = self.folder.join(Results::FILE);
        let (mut files, mut kept) = (Vec::new(), None);
        if let Some(earlier) = earlier.as_ref().filter(|earlier| !supersedes(results, earlier)) {
            let path = self.unused_name("results", earlier);
            files.push(Staged::new(&path, &fs::read(&json).map_err(Error::io("read", &json))?)?);
            kept = Some(path);
        }
        if earlier.as_ref() != Some(results) {
            files.push(Staged::new(&json, results.to_json().as_bytes())?);
        }
        files.push(Staged::new(&self.folder.join(TABLE), &csv::render(results))?);
        let page = self.folder.join(PAGE);
        files.push(Staged::new(&page, page::render(&[("", results)], &self.targets).as_bytes())?);
        files.into_iter().try_for_each(Staged::commit)?;
        if let Some(checkpoint) = self.checkpoint.get() {
            // One that stays behind does no harm.
            _ = fs::remove_file(checkpoint);
        }
        Ok(Written { page, kept })
    }

    /// Writes only `index.html`, with the runs side by side under their labels.
    ///
    /// # Errors
    ///
    /// If it cannot be written.
    pub fn publish_side_by_side(&self, runs: &[(&str, &Results)]) -> Result<Written, Error> {
        let page = self.folder.join(PAGE);
        replace(&page, page::SIGNATURE, &page::render(runs, &self.targets))?;
        Ok(Written { page, kept: None })
    }

    /// Checks that the three files are absent or ours, and returns the earlier results.
    fn claim_files(&self) -> Result<Option<Results>, Error> {
        claim(&self.folder.join(PAGE), page::SIGNATURE)?;
        claim(&self.folder.join(TABLE), csv::HEADER)?;
        let json = self.folder.join(Results::FILE);
        match is_occupied(&json)?.then(|| Results::read(&json)).transpose() {
            Err(Error::Invalid { path, .. }) => Err(Error::Foreign(path)),
            earlier => earlier,
        }
    }

    fn unused_name(&self, stem: &str, results: &Results) -> PathBuf {
        let time = results.run.timestamp().replace([':', '-'], "");
        let mut path = self.folder.join(format!("{stem}-{time}.json"));
        let mut copy = 1;
        while path.symlink_metadata().is_ok() {
            copy += 1;
            path.set_file_name(format!("{stem}-{time}-{copy}.json"));
        }
        path
    }
}

/// Whether `new` is a later run on the same machine that measured all that `old` did.
fn supersedes(new: &Results, old: &Results) -> bool {
    fn measured(results: &Results) -> HashSet<(&str, &str, Option<&str>)> {
        let data = ResultsIndex::new(results);
        let size = |name| data.workload(name).map(|workload| workload.size.as_str());
        (results.cases.iter().filter(|case| case.is_measured()))
            .map(|case| (&*case.workload, &*case.contender, size(&case.workload)))
            .collect()
    }
    new == old
        || new.run.started > old.run.started
            && !new.run.interrupted
            && new.environment.machine() == old.environment.machine()
            && measured(new).is_superset(&measured(old))
}

fn replace(path: &Path, signature: &str, contents: &str) -> Result<(), Error> {
    claim(path, signature)?;
    Staged::new(path, contents.as_bytes())?.commit()
}

/// Writes the verdicts, the figures and the state of `targets` as a Markdown page.
///
/// # Errors
///
/// If `path` cannot be written, or holds a file that this function did not write.
pub fn write_markdown(results: &Results, targets: &[Target], path: &Path) -> Result<(), Error> {
    replace(path, markdown::SIGNATURE, &markdown::render(results, targets))
}

/// Writes the report's chart of a workload or family, such as `switch` or `shape/calls`, as an
/// SVG file that stands alone.
///
/// # Errors
///
/// If the results have no such chart, or `path` cannot be written or holds someone else's file.
pub fn write_chart(results: &Results, name: &str, path: &Path) -> Result<(), Error> {
    let svg = exhibits::poster(results, name)?;
    replace(path, charts::SIGNATURE, &svg)
}

/// Where a report went. It displays as the closing lines of a run.
#[derive(Debug)]
pub struct Written {
    page: PathBuf,
    kept: Option<PathBuf>,
}

impl Written {
    /// The path of `index.html`.
    pub fn page(&self) -> &Path {
        &self.page
    }

    /// Where the earlier results were moved, if the new ones do not supersede them.
    pub fn kept(&self) -> Option<&Path> {
        self.kept.as_deref()
    }

    /// Shows the page in the user's browser.
    ///
    /// # Errors
    ///
    /// If no browser can be started.
    pub fn open(&self) -> Result<(), Error> {
        open::that_detached(&self.page).map_err(Error::io("start a browser for", &self.page))
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        if let Some(kept) = &self.kept {
            writeln!(f, "This run does not supersede the earlier one, kept as {}", kept.display())?;
        }
        writeln!(f, "Report: {}", self.page.display())
    }
}
