//! Replacing a file whole or not at all, and only if it is ours.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

/// A complete file on disk, beside the one that it will replace. Dropping it removes it.
pub struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Staged {
    pub fn new(destination: &Path, contents: &[u8]) -> Result<Self, Error> {
        let stage = || {
            let folder = destination.parent().unwrap_or(Path::new(""));
            // `File::create_new` gives the usual permissions, where the default is private.
            let mut file = (tempfile::Builder::new().prefix(".corobench-").suffix(".tmp"))
                .make_in(folder, |path| File::create_new(path))?;
            file.as_file_mut().write_all(contents)?;
            file.as_file().sync_all()?;
            Ok(Self { file, destination: destination.to_owned() })
        };
        stage().map_err(Error::io("write", destination))
    }

    pub fn commit(self) -> Result<(), Error> {
        let renamed = self.file.persist(&self.destination).map(drop);
        renamed.map_err(|failure| Error::io("replace", &self.destination)(failure.error))
    }
}

/// Whether there is anything at `path` that replacing it would lose.
pub fn is_occupied(path: &Path) -> Result<bool, Error> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(metadata.len() > 0),
        Ok(_) => Err(Error::Foreign(path.to_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Error::io("read", path)(error)),
    }
}

/// Fails if `path` holds a file without `signature` near its start.
pub fn claim(path: &Path, signature: &str) -> Result<(), Error> {
    if !is_occupied(path)? {
        return Ok(());
    }
    let mut start = Vec::new();
    (File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)))
        .map_err(Error::io("read", path))?;
    match String::from_utf8_lossy(&start).contains(signature) {
        true => Ok(()),
        false => Err(Error::Foreign(path.to_owned())),
    }
}
