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
/// The search begins this far ahead of a track, where a whole sector may prove a cut one.
const LEAD: i64 = 16 * SECTOR;
/// It goes on for four seconds after the track's start, and after the last sector proved.
const REACH: i64 = 300 * SECTOR;
/// More are one damaged stretch, and are not listed.
const MAX_DOUBTS: usize = 16;

/// A run of sectors.
#[derive(Clone, Debug, Serialize)]
pub struct Leak {
    /// The bytes of the track that are proved to be data.
    pub bytes: Range<u64>,
    /// The addresses in the headers of the whole sectors.
    pub sectors: RangeInclusive<i32>,
    /// Where the first of them begins, in bytes from the track's start.
    pub sync_offset: i64,
    /// The checksum in it.
    pub stored_edc: u32,
    /// The checksum of it.
    pub computed_edc: u32,
    /// By how many bytes it lies after the place that its address gives.
    pub displacement: i64,
    /// Whether the bytes of each 16-bit word are exchanged.
    pub is_swapped: bool,
}

/// Bytes of a track that may be data, but are not proved to be.
#[derive(Clone, Debug, Serialize)]
pub struct Doubt {
    /// At most these.
    pub bytes: Range<u64>,
    /// What is lacking.
    pub reason: &'static str,
}

/// What a track holds that is not music.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Leaks {
    /// In order.
    pub proved: Vec<Leak>,
    /// These are never touched.
    pub unproved: Vec<Doubt>,
}

impl Leaks {
    /// Searches the start of an audio track, and all of one that a data track follows.
    pub fn find(disc: &Disc, track: &Track) -> Result<Self> {
        let mut leaks = Self::default();
        for is_swapped in [false, true] {
            let (start, reader) = disc.surroundings(track.number, -LEAD)?;
            let tape = Tape { reader, start, bytes: Vec::new(), is_swapped };
            Search { disc, track, tape, leaks: &mut leaks }.run()?;
        }
        Ok(leaks)
    }

    /// Zeroes what is proved among `bytes`, which lie `offset` bytes into the track.
    pub fn mute(&self, offset: u64, bytes: &mut [u8]) {
        for leak in &self.proved {
            let [start, end] = [leak.bytes.start, leak.bytes.end]
                .map(|at| at.saturating_sub(offset).min(bytes.len() as u64));
            bytes[start as usize..end as usize].fill(0);
        }
    }
}

/// A file read forwards, of which the latest part is kept.
struct Tape {
    reader: Box<dyn Read + Send>,
    /// Where `bytes` begins, from the track's start. It is even.
    start: i64,
    bytes: Vec<u8>,
    is_swapped: bool,
}

impl Tape {
    const CHUNK: i64 = 32 * SECTOR;

    /// As much of `range` as there is. It begins at most a chunk ahead of the last one asked for.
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

    /// The sector at `at`, and its address if it is whole and right.
    fn sector(&mut self, at: i64) -> Result<(Sector, Option<i32>)> {
        let bytes = self.get(at..at + SECTOR)?;
        let sector = Sector::descrambled(bytes);
        let lba = sector.proved_lba().filter(|_| bytes.len() == SECTOR_BYTES);
        Ok((sector, lba))
    }
}

struct Search<'a> {
    disc: &'a Disc,
    track: &'a Track,
    tape: Tape,
    leaks: &'a mut Leaks,
}

impl Search<'_> {
    fn length(&self) -> i64 {
        self.track.samples as i64 * SAMPLE
    }

    fn run(&mut self) -> Result<()> {
        let ends_in_data =
            self.disc.track(self.track.number.wrapping_add(1)).is_some_and(|it| !it.is_audio);
        let mut horizon = if ends_in_data { i64::MAX } else { REACH };
        let (mut at, finder) = (self.tape.start, memmem::Finder::new(&SYNC));
        while at < horizon.min(self.length() + LEAD) {
            let chunk = self.tape.get(at..at + Tape::CHUNK + SYNC.len() as i64)?;
            let Some(mark) = finder.find(chunk).map(|mark| at + mark as i64) else {
                at += Tape::CHUNK;
                continue;
            };
            at = mark + 1;
            if mark % 2 != 0 {
                continue;
            }
            match self.tape.sector(mark)? {
                (first, Some(lba)) => {
                    let whole_end = self.follow(mark, &first, lba)?;
                    // The cut sector there has been dealt with, but a whole one begins a new run.
                    at = whole_end + i64::from(self.tape.sector(whole_end)?.1.is_none());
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
            self.leaks.unproved.push(Doubt { bytes, reason });
        }
    }

    /// The data track's own sector at this address.
    fn twin(&self, lba: i32) -> Result<Option<Sector>> {
        let stored = u32::try_from(lba).ok().map(|lba| self.disc.data_sector(lba)).transpose()?;
        Ok(stored.flatten().map(Sector).filter(|sector| sector.proved_lba() == Some(lba)))
    }

    /// How many bytes of the cut sector `lba`, which lies at `at`, are as they would be if it were
    /// empty or its twin: from its start, or else from its end.
    fn agreement(&mut self, lba: i32, at: i64, from_start: bool) -> Result<i64> {
        let guesses = [Some(Sector::new(lba, &[0; _])), self.twin(lba)?];
        let found = self.tape.get(at..at + SECTOR)?;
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

    /// Takes the run that begins with the proved sector `first`. Returns where its whole sectors end.
    fn follow(&mut self, sync_offset: i64, first: &Sector, lba: i32) -> Result<i64> {
        let ahead = self.agreement(lba - 1, sync_offset - SECTOR, false)?;
        let start = ((sync_offset - ahead + SAMPLE - 1) & -SAMPLE).min(sync_offset);
        let is_cut = (1..SECTOR).contains(&start) && ahead < SAMPLE;
        if is_cut && self.tape.get(0..start)?.iter().any(|&byte| byte != 0) {
            self.doubt(0..start, "this may be the end of a sector whose data is not known");
        }

        let (mut last, mut last_lba, mut whole_end) = (first.clone(), lba, sync_offset + SECTOR);
        while whole_end < self.length() + LEAD
            && let (sector, Some(next)) = self.tape.sector(whole_end)?
            && next == last_lba + 1
        {
            (last, last_lba, whole_end) = (sector, next, whole_end + SECTOR);
        }

        // A cut within the header is certain. Past it, the sector's data must be known: from a
        // twin where the sector before equals its own, or as more of a run of empty sectors.
        let mut after = self.agreement(last_lba + 1, whole_end, true)?;
        let has_data = after >= DATA.start as i64 + SAMPLE;
        let has_twin =
            self.twin(last_lba)?.as_ref() == Some(&last) && self.twin(last_lba + 1)?.is_some();
        if !(after < DATA.start as i64 || has_twin || (last.is_empty() && has_data)) {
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
                is_swapped: self.tape.is_swapped,
            });
        }
        Ok(whole_end)
    }
}
