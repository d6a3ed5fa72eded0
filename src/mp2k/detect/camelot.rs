//! Finds Golden Sun's own sound routines.
//!
//! Both games still contain the library's mixer, and it works, but they never call it. Camelot's
//! routines are therefore looked for first, by their opening instructions, at any address.
//! Distances within and between them are those of the English releases; a release that differs
//! fails its trial run.

use memchr::memmem;

use super::code::call_distance;
use crate::error::{Error, Result};
use crate::gba::ROM_BASE;
use crate::mp2k::data::Data;
use crate::mp2k::profile::{CamelotCode, LostAgeCode, Profile};
use crate::mp2k::revision::Revision;

const IWRAM: u32 = 0x0300_0000;
/// From the pulse synthesiser, which all of Camelot's mixers have.
const PULSE: [u8; 8] = [0x02, 0x60, 0xD3, 0xE5, 0x06, 0x2C, 0x82, 0xE0];

/// The routines that take the place of the library's.
pub struct Found {
    pub init: u32,
    pub vsync: u32,
    pub main: u32,
    pub camelot: CamelotCode,
}

/// The address of the first match of `pattern`: hex, with `..` for any byte.
fn search(data: &Data, pattern: &str) -> Option<u32> {
    let bytes: Vec<Option<u8>> =
        pattern.split(' ').map(|byte| u8::from_str_radix(byte, 16).ok()).collect();
    let start: Vec<u8> = bytes.iter().map_while(|&byte| byte).collect();
    let matches = |&address: &u32| {
        (address..).zip(&bytes).all(|(at, byte)| byte.is_none_or(|it| it == data.byte(at)))
    };
    memmem::find_iter(data.rom.bytes(), &start).map(|offset| ROM_BASE + offset as u32).find(matches)
}

/// The routine that the Thumb instruction at `address` calls, if it is a call.
fn call_target(data: &Data, address: u32) -> Option<u32> {
    let halfwords = [address, address + 2].map(|at| u16::from_le_bytes(data.bytes(at)));
    Some((address + 4).wrapping_add_signed(2 * call_distance(halfwords)?) | 1)
}

/// The address of the pulse synthesiser, if the image contains one of Camelot's mixers.
pub fn pulse(data: &Data) -> Option<u32> {
    memmem::find(data.rom.bytes(), &PULSE).map(|offset| ROM_BASE + offset as u32)
}

pub fn find(data: &Data) -> Option<Found> {
    let pulse = pulse(data)?;
    broken_seal(data, pulse).or_else(|| lost_age(data))
}

/// Refuses the library's own mixer in a game that also has Camelot's.
pub fn check_is_no_decoy(data: &Data, profile: &Profile) -> Result<()> {
    if profile.revision == Revision::STEREO && !profile.is_revision_assumed && pulse(data).is_some()
    {
        return Err(Error::new(
            "it holds Camelot's mixer, but not the routines that call it in Golden Sun",
        ));
    }
    Ok(())
}

fn broken_seal(data: &Data, pulse: u32) -> Option<Found> {
    /// Where the pulse synthesiser lies after the channel loop, and where the IWRAM block ends.
    const PULSE_OFFSET: u32 = 0x63C;
    const END_OFFSET: u32 = 0xDA8;
    let main = search(data, "1B 48 00 68 19 4A 03 68 9A 42 01 D0 70 47 18 47 E0 B5")?;
    let request = search(data, "E0 B5 F0 25 .. 4B 06 1C 2D 02 35 40 1E 40 11 2E")?;
    let channel_loop =
        (data.word(main + 0x60) & !1).checked_sub(IWRAM).filter(|&it| it < 0x7000)?;
    let camelot = CamelotCode {
        block: [
            (pulse - PULSE_OFFSET).wrapping_sub(channel_loop),
            IWRAM,
            channel_loop + END_OFFSET,
        ],
        request: request | 1,
        // The immediates of three comparisons.
        long_echo_songs: [0xF2, 0xF6, 0xFC].map(|offset| data.byte(request + offset)),
        select_echo: call_target(data, request + 0x102),
        lost_age: None,
    };
    Some(Found {
        init: (request + 0x3B8) | 1,
        vsync: (request + 0x168) | 1,
        main: main | 1,
        camelot,
    })
}

fn lost_age(data: &Data) -> Option<Found> {
    let main = search(data, "05 A1 0D C9 69 46 81 42 03 D3 18 68 03 68 9A 42 08 D0")?;
    let request = search(data, "E0 B5 06 1C .. .. .. .. .. 4B F0 25 DB 78 2D 02 1F 1C 35 40")?;
    let lost_age = LostAgeCode {
        countdown_copy: data.word(main + 0x84).wrapping_add(1),
        ramps: (request + 0x180) | 1,
        output: 0x0300_0D41,
    };
    let block = [main + 0x88, IWRAM + 0x100, 0x1000];
    let camelot = CamelotCode {
        block,
        request: request | 1,
        long_echo_songs: [0; 3],
        select_echo: None,
        lost_age: Some(lost_age),
    };
    Some(Found { init: (request - 0x94) | 1, vsync: (main - 0x48) | 1, main: main | 1, camelot })
}
