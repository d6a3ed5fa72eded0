//! Tells the versions of the library apart by what they do.
//!
//! The original plays a short test song. Its version is the one with which the native driver makes
//! the same writes and has the same state, leaving out all that depends on the mixer.

use super::PROBE_ADDRESS;
use crate::gba::FRAME_CYCLES;
use crate::mp2k::command::{self as op, TIE, WAIT};
use crate::mp2k::data::{Data, SongHeader, Voice};
use crate::mp2k::emulated::SoundBoot;
use crate::mp2k::guest::{Guest, sound_info};
use crate::mp2k::library::LibraryVersion;
use crate::mp2k::named::Named;
use crate::mp2k::native::{NativeEngine, TICK};
use crate::mp2k::profile::Profile;
use crate::mp2k::revision::Revision;
use crate::mp2k::run::{EngineSource, Until};
use crate::mp2k::script::Script;
use crate::mp2k::state::Track;
use crate::mp2k::unknown_mixer::{self, GAP};
use crate::trace::{Body, Header, Kind, Plain, Rules, Timing, Unmodelled, diff};

/// How long the test songs are played.
const WHOLE_SONG_FRAMES: u64 = 64;
const PLAIN_SONG_FRAMES: u64 = 5;
/// NR12, NR22 and NR42.
const ENVELOPE_REGISTERS: [u32; 3] = [0x0400_0063, 0x0400_0069, 0x0400_0079];
/// No code has this many zero bytes in a row, unless an optimiser has cleared it.
const CLEARED_BYTES: usize = 32;

const HEADER: u32 = PROBE_ADDRESS;
const WAVE: u32 = HEADER + 0x10;
const KEY_MAP: u32 = WAVE + 0x40;
const VOICES: u32 = KEY_MAP + 0x80;
const PATTERN: u32 = VOICES + 0x100;
const TRACK: u32 = PATTERN + 0x10;

/// The voices: their first four bytes, their wave, and their envelope or key map.
const BANK: [([u8; 4], u32, [u8; 4]); 11] = [
    ([1, 60, 0, 0], 2, [1, 1, 9, 1]),
    // The hardware's length counter stops this one within a frame.
    ([2, 60, 62, 0], 1, [0, 0, 15, 3]),
    ([3, 60, 0, 0], WAVE + 0x10, [0, 1, 6, 1]),
    ([4, 60, 0, 0], 1, [0, 2, 0, 0]),
    ([0, 67, 0, 0xD0], WAVE, [255, 0, 255, 0]),
    ([1 | Voice::FIXED, 60, 0, 0x2B], 3, [0, 0, 12, 0]),
    ([Voice::RHYTHM, 0, 0, 0], VOICES, [0; 4]),
    ([Voice::KEY_SPLIT, 0, 0, 0], VOICES, KEY_MAP.to_le_bytes()),
    ([2, 60, 0, 0], 0, [0, 0, 15, 0]),
    ([1, 60, 0, 0], 0, [0, 0, 15, 0]),
    ([4, 60, 0, 0], 0, [0, 0, 15, 0]),
];

/// The voices that only hold a level, on each PSG channel that has an envelope.
const PLAIN_VOICES: [u8; 3] = [8, 9, 10];

/// Every kind of command that `library` has, on every kind of channel. `TIE + n` is a note of
/// n ticks, `WAIT + n` a wait of n, and there are two ticks in a frame.
#[rustfmt::skip]
fn whole_song(library: LibraryVersion) -> Vec<u8> {
    let extra = [op::XCMD, 13, 5, 0, 0, 0, op::XCMD, 12, 2, 0];
    [
        if library.has_extra_commands { &extra[..] } else { &[] },
        &[op::TEMPO, 150, op::VOL, 100, op::KEYSH, 1, op::PRIO, 3],
        &[op::VOICE, 0, TIE + 24, 60, 110, op::VOICE, 1, TIE + 12, 72, 127, WAIT + 3],
        &[op::VOICE, 2, TIE, 48, 120, op::VOICE, 3, TIE + 9, 45, 100, 2, WAIT + 6],
        &[op::PAN, 20, op::BENDR, 5, op::BEND, 90, WAIT + 5, op::TUNE, 50, op::VOL, 127, WAIT + 7],
        &[op::PAN, 70, op::LFODL, 3, op::LFOS, 70, op::MOD, 30, op::VOICE, 4, TIE + 20, 30, WAIT + 8],
        &[op::MODT, 1, op::EOT, 48, WAIT + 6, op::MODT, 2, op::XCMD, 8, 90, op::XCMD, 9, 3],
        &[op::VOICE, 8, TIE + 4, 81, WAIT + 10, op::MOD, 0, op::PORT, 0x20, 0x55],
        &[op::PATT], &PATTERN.to_le_bytes(),
        &[op::VOICE, 6, TIE + 6, 4, 90, WAIT + 1, 4, WAIT + 1, 4, WAIT + 3, op::VOICE, 7, TIE + 3, 66],
        &[WAIT + 4, op::LFOS, 0, op::MOD, 9, op::VOICE, 5, TIE + 8, 64, WAIT + 4, op::VOL, 40, WAIT + 6],
        &[op::MEMACC, 0, 1, 5, op::MEMACC, 1, 1, 2, op::XCMD, 4, 1, op::XCMD, 2, 2, TIE + 5, WAIT + 8],
        // The two volumes of this note add up to more than a byte holds.
        &[op::VOL, 200, op::VOICE, 10, TIE + 4, 60, 127, WAIT + 6],
        &[op::FINE],
    ]
    .concat()
}

/// One very loud note whose volume changes, which is about the least that any song asks of the library.
fn plain_song(voice: u8) -> Vec<u8> {
    let note = [op::VOICE, voice, op::VOL, 200, TIE, 60, 100, WAIT + 1, WAIT + 1, op::VOL, 60];
    [&note[..], &[WAIT + 1; PLAIN_SONG_FRAMES as usize]].concat()
}

fn song_data(commands: &[u8]) -> Data {
    let mut bytes = Vec::new();
    let mut put = |address: u32, part: &[u8]| {
        bytes.resize((address - PROBE_ADDRESS) as usize, 0);
        bytes.extend(part);
    };
    put(
        WAVE,
        [0x4000_0000, 13_379 << 10, 0, 32, 0x0123_4567, 0x89AB_CDEF]
            .map(u32::to_le_bytes)
            .as_flattened(),
    );
    put(KEY_MAP + 66, &[3]);
    put(
        VOICES,
        BANK.map(|(head, wave, rest)| [head, wave.to_le_bytes(), rest])
            .as_flattened()
            .as_flattened(),
    );
    put(PATTERN, &[&[WAIT + 2, op::REPT, 2][..], &PATTERN.to_le_bytes(), &[op::PEND]].concat());
    put(TRACK, &[commands, &[0; 3]].concat());
    Data::at(PROBE_ADDRESS, bytes)
}

/// `booted` has just returned from the driver's initialisation.
pub fn identify(booted: &Guest, data: &Data, profile: &Profile) -> LibraryVersion {
    let is_trimmed = is_trimmed(booted, data, profile);
    let has_start_offset = profile.revision.mixer().is_some_and(|it| it.has_start_offset());
    let is_possible = |version: &LibraryVersion| {
        *version != LibraryVersion::UNKNOWN
            && version.has_game_wrapper == profile.code.camelot.is_some()
            // The extra commands leave no sign in the initialisation, but they came with a mixer
            // that takes their offset.
            && (!is_trimmed || !version.has_extra_commands || has_start_offset)
    };
    let with_all_writes = Unmodelled {
        strip: |body| matches!(body, Body::Write(_)) || unknown_mixer::strip(body),
        ..GAP.part
    };
    // A mixer that we do not know may have a set-up of its own.
    let mut ways =
        [with_all_writes].into_iter().chain((!profile.revision.is_modelled()).then_some(GAP.part));
    let found = ways.find_map(|left_out| {
        let versions = LibraryVersion::ALL.iter().copied().filter(is_possible);
        let profiles = versions.map(|library| Profile {
            library,
            revision: Revision::UNKNOWN,
            ..profile.clone()
        });
        let mut profiles = profiles.filter(|it| matches(booted, it, left_out, &[], 0));
        if is_trimmed {
            return best_guess(booted, &profiles.collect::<Vec<_>>());
        }
        let found = profiles
            .find(|it| matches(booted, it, left_out, &whole_song(it.library), WHOLE_SONG_FRAMES));
        found.map(|it| it.library)
    });
    found.unwrap_or(LibraryVersion::UNKNOWN)
}

/// Whether an optimiser has cleared the parts of the library that a GSF's own songs do not need, and
/// that the whole test song would. Most of the library lies from `init` to the PSG update.
fn is_trimmed(booted: &Guest, data: &Data, profile: &Profile) -> bool {
    const LIBRARY_BYTES: u32 = 0x2000;
    let psg_update = booted.word(profile.sound_info + sound_info::PSG_UPDATE);
    let span = psg_update.saturating_sub(profile.code.init);
    let code = data.from(profile.code.init).get(..span as usize).filter(|_| span < LIBRARY_BYTES);
    code.is_some_and(|code| code.windows(CLEARED_BYTES).any(|bytes| bytes == [0; CLEARED_BYTES]))
}

/// Chooses among versions that are initialised alike, on a library that may lack any of its other code.
fn best_guess(booted: &Guest, profiles: &[Profile]) -> Option<LibraryVersion> {
    let envelopes_only = Unmodelled {
        strip: |body| !matches!(body, Body::Write(it) if !ENVELOPE_REGISTERS.contains(&it.addr)),
        other_kinds: &[Kind::Write],
        ..GAP.part
    };
    let plays = |profile: &&Profile| {
        let songs = PLAIN_VOICES.map(plain_song);
        songs.iter().any(|song| matches(booted, profile, envelopes_only, song, PLAIN_SONG_FRAMES))
    };
    profiles.iter().find(plays).or(profiles.first()).map(|profile| profile.library)
}

/// Whether the engines agree on the initialisation, and on this many frames of a track's `commands`.
fn matches(
    booted: &Guest,
    profile: &Profile,
    left_out: Unmodelled,
    commands: &[u8],
    frames: u64,
) -> bool {
    let (data, player) = (song_data(commands), profile.largest_player());
    let mut native = NativeEngine::new(data.clone(), profile);
    let tracks = vec![TRACK];
    native.start_song(&SongHeader {
        header: HEADER,
        player,
        priority: 0,
        reverb: 0,
        bank: VOICES,
        tracks,
    });

    // The song is in no table, so the original's player is set up here as a song start would.
    let (mut guest, slot) = (booted.clone(), profile.players[player]);
    guest.write_words(PROBE_ADDRESS, data.from(PROBE_ADDRESS));
    let fields =
        [(0x00, HEADER), (0x04, 0), (0x1C, TICK | 0x100 << 16), (0x20, TICK), (0x30, VOICES)];
    fields
        .into_iter()
        .for_each(|(offset, value)| guest.machine.poke(slot.address + offset, 4, value));
    guest.machine.poke(slot.tracks, 1, (Track::LIVE | Track::FRESH).into());
    guest.machine.poke(slot.tracks + 0x40, 4, TRACK);
    let original = SoundBoot::for_probe(guest, profile);

    let (header, script) = (Header::new("gba", Timing::Frame), Script::default());
    let until = Until::Cycles(frames * FRAME_CYCLES);
    let outcome = diff(
        &mut EngineSource::new(header.clone(), profile, original, &script, until),
        &mut EngineSource::new(header, profile, native, &script, until),
        &Rules {
            kinds: Some(left_out.other_kinds.to_vec()),
            unmodelled: Some(left_out),
            ..Rules::default()
        },
        &Plain,
    );
    outcome.is_ok_and(|outcome| outcome.divergence.is_none())
}

/// Whether `guest` has written to the PSG since it had made `earlier` events. No library that we know
/// does so when it starts a song on an idle player, but CrystalDust's does.
pub fn has_written_psg(guest: &Guest, earlier: usize) -> bool {
    let mut events = guest.machine.pending_events().iter().skip(earlier);
    events
        .any(|event| matches!(event.body, Body::Write(write) if unknown_mixer::is_psg(write.addr)))
}
