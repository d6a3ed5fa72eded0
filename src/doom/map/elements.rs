//! The parts of a map that are the same in every map format.

/// Something placed in a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thing {
    /// Its editor number.
    pub kind: u32,
    /// In 16.16.
    pub x: i32,
    /// In 16.16.
    pub y: i32,
    /// The thing's first argument. Things in the Doom format have no arguments.
    pub argument: Option<i32>,
    /// Whether it spawns on each skill, from the easiest.
    pub skills: [bool; 5],
    /// Whether it spawns outside network games.
    pub in_single_player: bool,
}

/// The sectors on the front (right) and the back of a linedef.
pub type LinedefSides = [Option<u32>; 2];
