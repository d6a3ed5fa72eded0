//! Finds scrambled data sectors within an audio track, and proves where they begin and end.
//!
//! A drive returns audio shifted by its own offset and the disc's, so an image may have the end of
//! a data track, still scrambled, in the audio that follows. Music holds sync marks too, so only a
//! sector that is right in every byte counts. From there the run of sectors is followed, and the
//! cut ones at its ends are compared with what they must have been.

use std::io::Read;
use std::ops::{Range, RangeInclusive};

use memchr::memmem;
use serde::Serialize;

use super::sector::{DATA, SYNC, Sector};
use super::{Disc, SECTOR_BYTES, Track};
use crate::Result;

const SECTOR: i64 = SECTOR_BYTES as i64;
const SAMPLE: i64 = 4;
/// The search begins this far before a track, since a whole sector there may prove a cut one in the
/// track.
const LEAD: i64 = 16 * SECTOR;
/// The search goes on for four seconds after the track's start, and after the last proved sector.
const REACH: i64 = 300 * SECTOR;
/// The most suspected leaks that are listed. Any more would be one damaged stretch.
const MAX_DOUBTS: usize = 16;

/// A run of data sectors that was found within an audio track.
#[derive(Clone, Debug, Serialize)]
pub struct Leak {
    /// The bytes of the track that are proved to be data.
    pub bytes: Range<u64>,
    /// The addresses in the headers of the whole sectors.
    pub sectors: RangeInclusive<i32>,
    /// Where the first whole sector begins, in bytes from the track's start.
    pub sync_offset: i64,
    /// The checksum that is stored in the first whole sector.
    pub stored_edc: u32,
    /// The checksum that is computed from the first whole sector.
    pub computed_edc: u32,
    /// How many bytes later the first whole sector lies than its address says.
    pub displacement: i64,
    /// Whether the bytes of each 16-bit word are exchanged.
    pub is_swapped: bool,
}

/// Bytes of a track that may be data, but are not proved to be.
#[derive(Clone, Debug, Serialize)]
pub struct SuspectedLeak {
    /// The largest range that may be data.
    pub bytes: Range<u64>,
    /// Why these bytes could not be proved to be data.
    pub reason: &'static str,
}

/// What a track holds that is not music.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Leaks {
    /// The proved leaks, in the order in which they were found.
    pub proved: Vec<Leak>,
    /// The suspected leaks. They are reported, but never muted.
    pub unproved: Vec<SuspectedLeak>,
}

impl Leaks {
    /// Searches the start of an audio track for leaks. If a data track follows, the whole audio
    /// track is searched.
    pub fn find(disc: &Disc, track: &Track) -> Result<Self> {
        let mut leaks = Self::default();
        for is_swapped in [false, true] {
            let (start, reader) = disc.surroundings(track.number, -LEAD)?;
            let window = ByteWindow { reader, start, bytes: Vec::new(), is_swapped };
            LeakSearch { disc, track, window, leaks: &mut leaks }.run()?;
        }
        Ok(leaks)
    }

    /// Zeroes the proved leaks within `bytes`, which begin `offset` bytes into the track.
    pub fn mute(&self, offset: u64, bytes: &mut [u8]) {
        for leak in &self.proved {
            let [start, end] = [leak.bytes.start, leak.bytes.end]
                .map(|at| at.saturating_sub(offset).min(bytes.len() as u64));
            bytes[start as usize..end as usize].fill(0);
        }
    }
}

/// A sliding window over a file that is read forwards.
struct ByteWindow {
    reader: Box<dyn Read + Send>,
    /// Where `bytes` begins, counted from the track's start. This is always even.
    start: i64,
    bytes: Vec<u8>,
    is_swapped: bool,
}

impl ByteWindow {
    const CHUNK: i64 = 32 * SECTOR;

    /// Returns the part of `range` that exists. `range` may begin at most one chunk before the
    /// previous request.
    fn get(&mut self, range: Range<i64>) -> Result<&[u8]> {
        let spent =
            (range.start - self.start - 2 * Self::CHUNK).clamp(0, self.bytes.len() as i64) & !1;
        if spent > Self::CHUNK {
            self.bytes.drain(..spent as usize);
            self.start += spent;
        }
        let held = self.bytes.len();
        let lacking = (range.end - self.start - held as i64).max(0) as u64;
        self.reader.by_ref().take(lacking.next_multiple_of(2)).read_to_end(&mut self.bytes)?;
        if self.is_swapped {
            self.bytes[held..].as_chunks_mut::<2>().0.iter_mut().for_each(|word| word.reverse());
        }
        let [start, end] =
            [range.start, range.end].map(|at| (at - self.start).clamp(0, self.bytes.len() as i64));
        Ok(&self.bytes[start as usize..end as usize])
    }

    /// Returns the sector at byte `at`, and its address if the sector is whole and valid.
    fn sector(&mut self, at: i64) -> Result<(Sector, Option<i32>)> {
        let bytes = self.get(at..at + SECTOR)?;
        let sector = Sector::descrambled(bytes);
        let lba = sector.proved_lba().filter(|_| bytes.len() == SECTOR_BYTES);
        Ok((sector, lba))
    }
}

struct LeakSearch<'a> {
    disc: &'a Disc,
    track: &'a Track,
    window: ByteWindow,
    leaks: &'a mut Leaks,
}

impl LeakSearch<'_> {
    fn length(&self) -> i64 {
        self.track.samples as i64 * SAMPLE
    }

    fn run(&mut self) -> Result<()> {
        let ends_in_data =
            self.disc.track(self.track.number.wrapping_add(1)).is_some_and(|it| !it.is_audio);
        let mut horizon = if ends_in_data { i64::MAX } else { REACH };
        let (mut at, finder) = (self.window.start, memmem::Finder::new(&SYNC));
        while at < horizon.min(self.length() + LEAD) {
            let chunk = self.window.get(at..at + ByteWindow::CHUNK + SYNC.len() as i64)?;
            let Some(mark) = finder.find(chunk).map(|mark| at + mark as i64) else {
                at += ByteWindow::CHUNK;
                continue;
            };
            at = mark + 1;
            if mark % 2 != 0 {
                continue;
            }
            match self.window.sector(mark)? {
                (first, Some(lba)) => {
                    let whole_end = self.follow(mark, &first, lba)?;
                    // `follow` has dealt with a cut sector at `whole_end`, but a whole one begins a
                    // new run.
                    at = whole_end + i64::from(self.window.sector(whole_end)?.1.is_none());
                    horizon = horizon.max(at + REACH);
                }
                (sector, None) if sector.lba().is_some() => {
                    self.doubt(
                        mark..mark + SECTOR,
                        "a sector's header is here, but the sector is cut or fails its EDC or ECC",
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn within_track(&self, bytes: Range<i64>) -> Option<Range<u64>> {
        let [start, end] = [bytes.start, bytes.end].map(|at| at.clamp(0, self.length()) as u64);
        (start < end).then_some(start..end)
    }

    fn doubt(&mut self, bytes: Range<i64>, reason: &'static str) {
        if let Some(bytes) =
            self.within_track(bytes).filter(|_| self.leaks.unproved.len() < MAX_DOUBTS)
        {
            self.leaks.unproved.push(SuspectedLeak { bytes, reason });
        }
    }

    /// Returns the sector that the data track itself stores at this address, if that is valid.
    fn original_sector(&self, lba: i32) -> Result<Option<Sector>> {
        let stored = u32::try_from(lba).ok().map(|lba| self.disc.data_sector(lba)).transpose()?;
        Ok(stored.flatten().map(Sector).filter(|sector| sector.proved_lba() == Some(lba)))
    }

    /// Counts the bytes of the cut sector `lba`, which lies at `at`, that match either an empty
    /// sector or the data track's original. The count runs from the sector's start if `from_start`,
    /// and otherwise from its end.
    fn agreement(&mut self, lba: i32, at: i64, from_start: bool) -> Result<i64> {
        let guesses = [Some(Sector::new(lba, &[0; _])), self.original_sector(lba)?];
        let found = self.window.get(at..at + SECTOR)?;
        let agreement = |guess: Sector| {
            let (guess, same) = (guess.scrambled(), |(a, b): &(&u8, &u8)| a == b);
            if from_start {
                found.iter().zip(&guess).take_while(same).count()
            } else {
                found.iter().rev().zip(guess.iter().rev()).take_while(same).count()
            }
        };
        Ok(guesses.into_iter().flatten().map(agreement).max().unwrap_or(0) as i64)
    }

    /// Records the run that begins with the proved sector `first`. Returns where the run's whole
    /// sectors end.
    fn follow(&mut self, sync_offset: i64, first: &Sector, lba: i32) -> Result<i64> {
        let ahead = self.agreement(lba - 1, sync_offset - SECTOR, false)?;
        let start = ((sync_offset - ahead + SAMPLE - 1) & -SAMPLE).min(sync_offset);
        let is_cut = (1..SECTOR).contains(&start) && ahead < SAMPLE;
        if is_cut && self.window.get(0..start)?.iter().any(|&byte| byte != 0) {
            self.doubt(0..start, "this may be the end of a sector whose data is not known");
        }

        let (mut last, mut last_lba, mut whole_end) = (first.clone(), lba, sync_offset + SECTOR);
        while whole_end < self.length() + LEAD
            && let (sector, Some(next)) = self.window.sector(whole_end)?
            && next == last_lba + 1
        {
            (last, last_lba, whole_end) = (sector, next, whole_end + SECTOR);
        }

        // A cut within the header is certain. Past the header, the sector's data must be known. It
        // is known from the data track's original if the previous sector equals its own original,
        // or if the sector continues a run of empty ones.
        let mut after = self.agreement(last_lba + 1, whole_end, true)?;
        let has_data = after >= DATA.start as i64 + SAMPLE;
        let has_original = self.original_sector(last_lba)?.as_ref() == Some(&last)
            && self.original_sector(last_lba + 1)?.is_some();
        if !(after < DATA.start as i64 || has_original || (last.is_empty() && has_data)) {
            after = if has_data || last.is_empty() { after } else { 0 };
            let rest = (whole_end + after) & -SAMPLE..whole_end + SECTOR;
            self.doubt(rest, "a cut sector goes on here, whose data is not known");
        }
        let end = ((whole_end + after) & -SAMPLE).max(whole_end);

        if let Some(bytes) = self.within_track(start..end) {
            self.leaks
                .unproved
                .retain(|doubt| doubt.bytes.start < bytes.start || doubt.bytes.end > bytes.end);
            self.leaks.proved.push(Leak {
                bytes,
                sectors: lba..=last_lba,
                sync_offset,
                stored_edc: first.stored_edc(),
                computed_edc: first.computed_edc(),
                displacement: (i64::from(self.track.lba) - i64::from(lba)) * SECTOR + sync_offset,
                is_swapped: self.window.is_swapped,
            });
        }
        Ok(whole_end)
    }
}
