//! The command line, as users call it.

mod bad_input;
mod detection;
mod outputs;
mod sound;
mod support;
mod verdicts;
mod verify;
