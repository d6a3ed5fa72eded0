//! Events, their storage, and their comparison.
//!
//! A trace is a [`Header`] and a stream of [`Event`]s. Engines and stored files are both a
//! [`Source`], so [`diff`] compares any two, in constant memory.
//!
//! ```
//! use earwitness::trace::{Difference, Plain, Reader, Rules, diff};
//!
//! let trace = |second_toggle: u64| {
//!     let text = format!(
//!         r#"{{"earwitness":1,"system":"apple2","timing":"cycle"}}
//!            {{"kind":"toggle","t":10}}
//!            {{"kind":"toggle","t":{second_toggle}}}"#
//!     );
//!     Reader::new("example", std::io::Cursor::new(text))
//! };
//! let outcome = diff(&mut trace(20)?, &mut trace(21)?, &Rules::default(), &Plain)?;
//! assert_eq!(outcome.divergence.unwrap().difference, Difference::Timing);
//! # Ok::<(), earwitness::Error>(())
//! ```

mod criteria;
mod cut;
mod diff;
mod digest;
mod event;
mod event_names;
mod header;
mod hearing;
mod iter;
mod line;
pub(crate) mod midi;
mod notes;
mod order;
mod reader;
mod source;
mod state_table;
mod words;
mod writer;

pub use criteria::{Align, Criteria, Level, Pattern};
pub use cut::Cut;
pub(crate) use diff::Selection;
pub use diff::{
    Afterwards, CaptureFit, Correction, DescribedEvent, Difference, DifferenceGroup, Divergence,
    FieldDifference, Gap, MixNull, NoteFit, Offsets, Outcome, Rules, Timebase, Unmodelled, diff,
};
pub use digest::Digested;
#[cfg(feature = "reports")]
pub(crate) use digest::FRAMES_PER_SECOND;
pub use event::{
    Action, Body, Call, Clock, Cue, Dac, Digest, Event, Fifo, Kind, Mix, NoteEvent, Read, State,
    Write,
};
pub use event_names::{EventNames, Origin, Plain, Register, Subject};
pub use header::{CutShort, EngineKind, Header, Input, Reference, Timing};
pub use hearing::{Hearing, Voice, VoiceField};
pub use iter::{EventIter, Events, IntoEvents};
pub use notes::{Listener, Note};
pub use reader::Reader;
pub(crate) use source::too_long;
pub use source::{End, MAX_RUN, Source, for_each_event};
pub use state_table::{Cell, StateTable};
pub use words::describe;
pub use writer::{Encoding, write};
