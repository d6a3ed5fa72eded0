//! Keeps a decoder's panic from becoming ours.
//!
//! `symphonia` trusts some fields of a header: a WAV file with 40,000 channels overflows a product.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, Result};

const CAUSE: &str = "the recording is damaged, or not WAV, FLAC, Ogg Vorbis or MP3";

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// The result of a call into `symphonia`. What it was called on must not be used after an error.
pub fn guarded<T>(call: impl FnOnce() -> symphonia::core::errors::Result<T>) -> Result<T> {
    // Every other panic is reported as it was before.
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(false);
    result.map_err(|_| Error::new(CAUSE))?.map_err(|cause| Error::new(cause).at(CAUSE))
}
