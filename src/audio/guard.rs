//! Turns a decoder's panic into an error.
//!
//! `symphonia` trusts some fields of a header: a WAV file with 40,000 channels overflows a product.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::{Error, Result};

const CAUSE: &str = "the recording is damaged, or not WAV, FLAC, Ogg Vorbis or MP3";

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// Makes a call into `symphonia`. After an error, the reader or decoder must not be used again.
pub fn guarded<T>(call: impl FnOnce() -> symphonia::core::errors::Result<T>) -> Result<T> {
    IS_GUARDED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(false);
    result.map_err(|_| Error::new(CAUSE))?.map_err(|cause| Error::new(cause).at(CAUSE))
}

/// Stops Rust from printing a panic message when a damaged recording makes the decoder panic.
///
/// Such a panic becomes an error with or without this call. The call wraps the panic hook of the
/// whole process, so only a program's `main` should make it. Other panics reach the earlier hook.
pub fn silence_decoder_panics() {
    let earlier_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            earlier_hook(panic);
        }
    }));
}
