//! Events, their storage, and their comparison.

mod event;

pub use event::{Body, Clock, Dac, Event, Fifo, Kind, Mix, State, Write};
