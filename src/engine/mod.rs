//! What the harness asks of a system: engines that make events, and a chip that sounds them.

mod chip;

pub use chip::Chip;
