//! What applies where sound is compared.

use std::path::Path;

use crate::audio::Codec;
use crate::engine::File;

/// The audio file at `path`, if that is one. A pipe cannot be read twice, so it is taken for a trace.
pub fn recording_at(path: &Path) -> Option<File> {
    path.is_file()
        .then(|| File::open(path).ok())
        .flatten()
        .filter(|file| Codec::of(file.head()).is_some())
}
