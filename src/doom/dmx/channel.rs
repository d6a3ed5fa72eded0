//! The state that the driver keeps for each of a song's 16 channels.

/// The bits of a voice's connection register that send it to a side.
pub const LEFT: u8 = 0x10;
pub const RIGHT: u8 = 0x20;

#[derive(Clone, Copy)]
pub struct DmxChannel {
    pub program: u8,
    pub volume: u8,
    pub speakers: u8,
    /// The pitch bend, in 32nds of a semitone, from -64 to 63.
    pub bend: i32,
}

impl DmxChannel {
    pub fn new(music_volume: u8) -> Self {
        Self { program: 0, volume: music_volume.min(100), speakers: LEFT | RIGHT, bend: 0 }
    }
}
