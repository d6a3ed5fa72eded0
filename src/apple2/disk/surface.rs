//! The bits on a disk, as the drive's head meets them.

use std::sync::Arc;

/// The head moves in quarters of a track, over at most 40 tracks.
pub(super) const QUARTER_TRACKS: usize = 160;
/// The usual time of a bit, in eighths of a cycle.
pub(super) const BIT_TIME: u8 = 32;

/// One turn of the disk.
#[derive(Clone, Debug, Default)]
pub(super) struct Track {
    /// The first bit is the top bit of the first byte. Clones share it until one is written to.
    bytes: Arc<Vec<u8>>,
    length: usize,
}

impl Track {
    /// A track of the first `length` bits of `bytes`, if there are that many.
    pub fn new(bytes: &[u8], length: usize) -> Option<Self> {
        Some(Self { bytes: Arc::new(bytes.get(..length.div_ceil(8))?.to_vec()), length })
    }

    /// A track of disk bytes, each followed by some zeros.
    pub fn of_bytes(bytes: impl IntoIterator<Item = (u8, usize)>) -> Self {
        let (mut packed, mut length) = (Vec::new(), 0);
        for (byte, zeros) in bytes {
            packed.resize(length / 8 + 3, 0);
            let [high, low] = (u16::from(byte) << (8 - length % 8)).to_be_bytes();
            packed[length / 8] |= high;
            packed[length / 8 + 1] |= low;
            length += 8 + zeros;
        }
        Self { bytes: Arc::new(packed), length }
    }

    /// In bits.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn bit(&self, position: usize) -> bool {
        self.bytes[position / 8] << (position % 8) & 0x80 != 0
    }

    pub fn set_bit(&mut self, position: usize, bit: bool) {
        let (byte, mask) =
            (&mut Arc::make_mut(&mut self.bytes)[position / 8], 0x80 >> (position % 8));
        *byte = if bit { *byte | mask } else { *byte & !mask };
    }

    /// The disk bytes that a controller would read in two turns. The first finds where bytes begin.
    pub fn disk_bytes(&self) -> Vec<u8> {
        let (mut bytes, mut partial) = (Vec::new(), 0_u8);
        for position in (0..self.length).chain(0..self.length) {
            partial = partial << 1 | u8::from(self.bit(position));
            if partial & 0x80 != 0 {
                bytes.push(std::mem::take(&mut partial));
            }
        }
        bytes
    }
}

/// One side of a 5.25-inch disk, ready for a drive.
#[derive(Clone, Debug)]
pub struct Surface {
    pub(super) tracks: Vec<Track>,
    /// For each position of the head, the index of the track that it reads. Any other value means
    /// that nothing is recorded there.
    pub(super) map: Box<[u8; QUARTER_TRACKS]>,
    /// In eighths of a cycle.
    pub(super) bit_time: u8,
    pub(super) is_write_protected: bool,
}

impl Surface {
    /// A disk of whole tracks, each of which can also be read from a quarter of a track away.
    pub(super) fn of_tracks(tracks: Vec<Track>) -> Self {
        let nearest =
            |quarter: usize| if quarter % 4 == 2 { u8::MAX } else { (quarter as u8 + 1) / 4 };
        Self {
            tracks,
            map: Box::new(std::array::from_fn(nearest)),
            bit_time: BIT_TIME,
            is_write_protected: false,
        }
    }

    pub(super) fn track(&self, quarter: usize) -> Option<&Track> {
        self.tracks.get(usize::from(self.map[quarter])).filter(|track| track.length > 0)
    }

    pub(super) fn track_mut(&mut self, quarter: usize) -> Option<&mut Track> {
        self.tracks.get_mut(usize::from(self.map[quarter])).filter(|track| track.length > 0)
    }
}
