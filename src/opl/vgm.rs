//! Writes an OPL trace as a VGM log, version 1.51. Its times are rounded to 1/44,100 s.

use std::ops::Range;

use super::capture::{VGM, VGM_RATE};
use super::{BANK, CLOCK, OPL3_MODE};
use crate::audio::Credit;
use crate::error::{Result, bail};
use crate::trace::{Body, MAX_RUN, Source, for_each_event, too_long};

const HEADER_BYTES: usize = 0x80;
const OPL2_HZ: u32 = 3_579_545;
/// The commands that write the OPL2, and the OPL3's two banks.
const OPL2_WRITE: u8 = 0x5A;
const OPL3_WRITE: u8 = 0x5E;
const WAIT: u8 = 0x61;
/// An hour of busy music is about 10 MiB.
const MAX_BYTES: usize = 128 << 20;

struct VgmWriter {
    bytes: Vec<u8>,
    now: u64,
}

impl VgmWriter {
    fn wait_until(&mut self, micros: u64) -> Result<()> {
        if micros > CLOCK.cycles(MAX_RUN) + 1 {
            return Err(too_long("the trace"));
        }
        let until = CLOCK.samples(micros, VGM_RATE as u32);
        while self.now < until {
            let wait = (until - self.now).min(u16::MAX.into());
            self.bytes.extend([WAIT, wait as u8, (wait >> 8) as u8]);
            self.now += wait;
        }
        Ok(())
    }

    fn set(&mut self, offset: usize, word: u64) {
        self.bytes[offset..][..4].copy_from_slice(&(word as u32).to_le_bytes());
    }

    /// Stores a pointer to `to` in the header field at `offset`. A pointer is relative to its
    /// field.
    fn point(&mut self, offset: usize, to: usize) {
        self.set(offset, (to - offset) as u64);
    }
}

/// Returns the writes of `source` as a VGM file. `looping` is the range of microseconds that a
/// player should repeat; the file then ends where the range does. `stamp` converts a frame to
/// microseconds, for events that have only a frame.
pub fn write_vgm(
    source: &mut dyn Source,
    looping: Option<Range<u64>>,
    credits: &[(Credit, String)],
    stamp: impl Fn(u32) -> u64,
) -> Result<Vec<u8>> {
    let mut log = VgmWriter { bytes: vec![0; HEADER_BYTES], now: 0 };
    let (mut writes, mut is_opl3, mut loop_start) = (0, false, None);
    let end = for_each_event(source, |event| {
        let Body::Write(write) = event.body else { return Ok(()) };
        let t = event.t.unwrap_or_else(|| stamp(event.frame.unwrap_or(0)));
        if write.addr >= u32::from(2 * BANK) {
            bail!("an OPL has no register {:#x}", write.addr);
        }
        // The driver's start-up, which belongs to no track, is not repeated.
        if let Some(looping) = looping
            .as_ref()
            .filter(|it| t >= it.start && loop_start.is_none() && write.track.is_some())
        {
            log.wait_until(looping.start)?;
            loop_start = Some((log.bytes.len(), log.now));
        }
        log.wait_until(t)?;
        log.bytes.extend([
            OPL3_WRITE + (write.addr >> 8) as u8,
            write.addr as u8,
            write.value as u8,
        ]);
        is_opl3 |= write.addr == u32::from(OPL3_MODE) && write.value & 1 != 0
            || write.addr > u32::from(OPL3_MODE);
        writes += 1;
        if log.bytes.len() > MAX_BYTES {
            bail!(Limit, "the log would be larger than the limit of {} MiB", MAX_BYTES >> 20);
        }
        Ok(())
    })?;
    if writes == 0 {
        bail!("there are no writes to an OPL to log");
    }
    log.wait_until(looping.map(|it| it.end).or(end.t).unwrap_or(0))?;
    // Every command so far has three bytes.
    let commands = log.bytes[HEADER_BYTES..].as_chunks_mut::<3>().0.iter_mut();
    commands.filter(|it| !is_opl3 && it[0] != WAIT).for_each(|it| {
        *it = if it[0] == OPL3_WRITE { [OPL2_WRITE, it[1], it[2]] } else { [WAIT, 0, 0] }
    });
    log.bytes.push(0x66);

    log.point(0x14, log.bytes.len());
    log.bytes.extend(tags(credits));
    log.bytes[..4].copy_from_slice(VGM);
    log.point(0x04, log.bytes.len());
    log.set(0x08, 0x151);
    log.set(0x18, log.now);
    if let Some((offset, start)) = loop_start.filter(|&(_, start)| start < log.now) {
        log.point(0x1C, offset);
        log.set(0x20, log.now - start);
    }
    log.point(0x34, HEADER_BYTES);
    if is_opl3 {
        log.set(0x5C, u64::from(4 * OPL2_HZ))
    } else {
        log.set(0x50, OPL2_HZ.into())
    }
    Ok(log.bytes)
}

/// Builds a GD3 block. Its fields are title, game, system and author, each also in Japanese, and
/// then date, ripper and notes.
fn tags(credits: &[(Credit, String)]) -> Vec<u8> {
    let credit =
        |wanted| credits.iter().find(|(credit, _)| *credit == wanted).map_or("", |(_, text)| text);
    let fields = [
        credit(Credit::Title),
        "",
        credit(Credit::Album),
        "",
        "PC",
        "",
        credit(Credit::Artist),
        "",
        "",
        "Earwitness",
        "",
    ];
    let units =
        fields.into_iter().flat_map(|field| field.encode_utf16().filter(|&it| it != 0).chain([0]));
    let text: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    [b"Gd3 \0\x01\0\0", &(text.len() as u32).to_le_bytes()[..], &text].concat()
}
