//! What the fuzzers found.
