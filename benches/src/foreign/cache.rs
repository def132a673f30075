//! Keeps builds from one run to the next.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use corobench_harness::Failure;

/// The folder of the user's cached builds.
pub(super) fn home() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("corobench").join("peers"))
}

/// The folder that `build` has filled for these `inputs`, now or in an earlier run.
///
/// A build enters the cache by one rename, so an entry is always whole. If the cache cannot be
/// written, the build goes to `fallback`.
pub(super) fn get_or_build(
    cache: Option<PathBuf>,
    name: &str,
    inputs: impl Hash,
    fallback: &Path,
    build: impl FnOnce(&Path) -> Result<(), Failure>,
) -> Result<PathBuf, Failure> {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    let entry = cache.as_ref().map(|cache| cache.join(format!("{name}-{:016x}", hasher.finish())));
    if let Some(entry) = entry.clone().filter(|entry| entry.is_dir()) {
        return Ok(entry);
    }
    let draft =
        cache.and_then(|cache| fs::create_dir_all(&cache).and(tempfile::tempdir_in(cache)).ok());
    let Some((entry, draft)) = entry.zip(draft) else {
        return build(fallback).map(|()| fallback.to_owned());
    };
    build(draft.path())?;
    match fs::rename(&draft, &entry) {
        Err(error) if !entry.is_dir() => {
            Err(Failure::Failed(format!("cannot make {}: {error}", entry.display())))
        }
        // Another run may have got there first, with the same build.
        _ => Ok(entry),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn writing(text: &str) -> impl FnOnce(&Path) -> Result<(), Failure> {
        move |folder| {
            fs::write(folder.join("program"), text).unwrap();
            Ok(())
        }
    }

    #[test]
    fn only_a_whole_build_of_the_same_inputs_is_reused() {
        let cache = tempfile::tempdir().unwrap();
        let (home, unused) = (|| Some(cache.path().to_owned()), Path::new("unused"));
        let program = |inputs: u8, text| {
            let folder = get_or_build(home(), "peer", inputs, unused, writing(text)).unwrap();
            fs::read_to_string(folder.join("program")).unwrap()
        };
        let broken = |folder: &Path| writing("half")(folder).and(Err(Failure::Interrupted));

        assert_eq!(get_or_build(home(), "peer", 1_u8, unused, broken), Err(Failure::Interrupted));
        assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
        assert_eq!(program(1, "first"), "first");
        assert_eq!(program(1, "second"), "first");
        assert_eq!(program(2, "third"), "third");
    }

    #[test]
    fn a_cache_that_cannot_be_written_is_done_without() {
        let (file, fallback) =
            (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
        let cache = Some(file.path().join("cache"));
        let folder = get_or_build(cache, "peer", 1, fallback.path(), writing("built")).unwrap();
        assert_eq!(folder, fallback.path());
        assert!(folder.join("program").is_file());
    }
}
