//! The commands of a track, by their names in the library's own assembler macros.

/// Below this, a byte is an argument; where a command is due, it repeats the running command.
pub const WAIT: u8 = 0x80;
pub const LAST_WAIT: u8 = 0xB0;
/// A note with no gate. The bytes above it are notes by length.
pub const TIE: u8 = 0xCF;

/// Ticks, by the index in a wait or a note. A quarter note is 24.
pub const LENGTHS: [u8; 49] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 28,
    30, 32, 36, 40, 42, 44, 48, 52, 54, 56, 60, 64, 66, 68, 72, 76, 78, 80, 84, 88, 90, 92, 96,
];

macro_rules! commands {
    ($($name:ident = $byte:literal,)*) => {
        $(pub const $name: u8 = $byte;)*

        /// The name of a command between the waits and the notes.
        pub fn name(command: u8) -> Option<&'static str> {
            match command {
                $($byte => Some(stringify!($name)),)*
                _ => None,
            }
        }
    };
}

commands! {
    FINE = 0xB1,
    GOTO = 0xB2,
    PATT = 0xB3,
    PEND = 0xB4,
    REPT = 0xB5,
    MEMACC = 0xB9,
    PRIO = 0xBA,
    TEMPO = 0xBB,
    KEYSH = 0xBC,
    VOICE = 0xBD,
    VOL = 0xBE,
    PAN = 0xBF,
    BEND = 0xC0,
    BENDR = 0xC1,
    LFOS = 0xC2,
    LFODL = 0xC3,
    MOD = 0xC4,
    MODT = 0xC5,
    TUNE = 0xC8,
    PORT = 0xCC,
    XCMD = 0xCD,
    EOT = 0xCE,
}

/// Whether a command becomes the running command.
pub fn is_repeatable(command: u8) -> bool {
    command >= VOICE
}
