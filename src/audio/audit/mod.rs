//! Checks that the decoder has read all the sound in a file.
//!
//! A decoder is made for listening: it trusts stated sizes, and silently skips damage. For a
//! verdict, each byte must be either decoded or known not to be sound.

mod ogg;
pub mod tags;
mod wav;

use symphonia::core::packet::Packet;

use super::Codec;
use super::media::Media;
use crate::error::{Error, Result, bail};

/// The longest block of Vorbis. An encoder adds fewer samples of padding than this.
const VORBIS_PADDING_SAMPLES: u64 = 8192;
/// The largest MP3 frame, at 320 kbit/s and 32 kHz.
const MP3_FRAME_BYTES: usize = 1441;
/// The name of a Xing, Info or VBRI frame ends within this many bytes of its start.
const MP3_INFO_BYTES: usize = 42;

pub struct Audit {
    media: Media,
    codec: Codec,
    /// Where the next frame must begin. Only FLAC and MP3 have this, since their frames follow each
    /// other without gaps.
    next_frame: Option<u64>,
    is_first: bool,
    /// How many more samples may be dropped as the encoder's padding.
    padding_samples: u64,
}

impl Audit {
    /// Makes the checks that need no decoding. `padding_samples` is the padding that the header
    /// states.
    pub fn new(media: Media, codec: Codec, padding_samples: u64) -> Result<Self> {
        let start = tags::skip_leading(&media, 0)?;
        if Codec::of(&media.bytes_at(start, 12)?) != Some(codec) {
            bail!("byte {start}: something else comes ahead of the {} sound", codec.name());
        }
        let (next_frame, padding_samples) = match codec {
            Codec::Wav => wav::check(&media, start).map(|()| (None, 0))?,
            Codec::Ogg => ogg::check(&media, start).map(|()| (None, VORBIS_PADDING_SAMPLES))?,
            Codec::Flac => (Some(first_flac_frame(&media, start)?), 0),
            Codec::Mp3 => (Some(start), padding_samples),
        };
        Ok(Self { media, codec, next_frame, is_first: true, padding_samples })
    }

    /// Checks the next packet. `sample` is the number of samples before the packet.
    pub fn take(&mut self, packet: &Packet, sample: u64) -> Result<()> {
        // An MP3 packet's `trim_end` includes all that was trimmed from earlier packets.
        let trimmed = if self.codec == Codec::Mp3 {
            packet.trim_end.min(packet.dur)
        } else {
            packet.trim_end
        };
        let Some(left) = self.padding_samples.checked_sub(trimmed.get()) else {
            return Err(past_the_end(sample));
        };
        self.padding_samples = left;
        let Some(mut position) = self.next_frame else { return Ok(()) };
        if std::mem::take(&mut self.is_first) && self.codec == Codec::Mp3 {
            position += self.info_frame_bytes(position, &packet.data)?;
        }
        if self.media.bytes_at(position, packet.data.len())? != *packet.data {
            return self.refuse(position);
        }
        self.next_frame = Some(position + packet.data.len() as u64);
        Ok(())
    }

    /// Checks that only tags and zeros follow the last packet.
    pub fn finish(&self) -> Result<()> {
        let Some(position) = self.next_frame else { return Ok(()) };
        let rest = tags::skip_leading(&self.media, self.media.skip_zeros(position)?)?;
        if rest < self.media.end { self.refuse(rest) } else { Ok(()) }
    }

    fn refuse(&self, position: u64) -> Result<()> {
        let name = self.codec.name();
        bail!("byte {position}: no {name} frame can be decoded here, so sound may be missing")
    }

    /// Returns the size of the silent frame with which an MP3 may begin to state its length, or
    /// else 0.
    fn info_frame_bytes(&self, start: u64, first_sound: &[u8]) -> Result<u64> {
        let head = self.media.bytes_at(start, MP3_FRAME_BYTES + first_sound.len())?;
        let mut names = head[..head.len().min(MP3_INFO_BYTES)].windows(4);
        let is_info = names.any(|name| matches!(name, b"Xing" | b"Info" | b"VBRI"));
        Ok(memchr::memmem::find(&head, first_sound).filter(|_| is_info).unwrap_or(0) as u64)
    }
}

/// The error for a file that understates its length.
pub fn past_the_end(sample: u64) -> Error {
    Error::new(format!("sample {sample}: the sound goes on past the length that the file states"))
}

/// After `fLaC`, each block of metadata has a flag if it is the last, and its size in 24 bits.
fn first_flac_frame(media: &Media, start: u64) -> Result<u64> {
    let mut position = start + 4;
    while let [kind, high, middle, low] = media.bytes_at(position, 4)?[..] {
        position += 4 + u64::from(u32::from_be_bytes([0, high, middle, low]));
        if kind & 0x80 != 0 {
            break;
        }
    }
    Ok(position)
}
