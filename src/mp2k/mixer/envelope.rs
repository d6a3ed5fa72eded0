//! A PCM channel's envelope: 0 to 255, one step a frame.

use crate::mp2k::data::Wave;
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::{Channel, Pcm};

/// How the level falls once a note is released.
#[derive(Clone, Copy)]
pub enum Release {
    /// It is multiplied by the voice's release / 256 in each frame.
    Exponential,
    /// It loses 256 less the voice's release in each frame.
    Linear,
}

/// Takes a frame's step, starting the note at sample `offset` if it is new.
/// Returns whether the channel still sounds.
pub fn step(
    channel: &mut Channel,
    pcm: &mut Pcm,
    wave: &Wave,
    offset: u32,
    quirks: Quirks,
) -> bool {
    step_with(Release::Exponential, channel, pcm, wave, offset, quirks)
}

/// As [`step`], for a mixer that may have another kind of release than the library's.
pub fn step_with(
    release: Release,
    channel: &mut Channel,
    pcm: &mut Pcm,
    wave: &Wave,
    offset: u32,
    quirks: Quirks,
) -> bool {
    if channel.is(Channel::STARTING) {
        if channel.is(Channel::RELEASED) && quirks.keeps(Quirk::InstantNoteIsSilent) {
            channel.status = 0;
            return false;
        }
        pcm.position = wave.samples.wrapping_add(offset);
        pcm.samples_left = wave.length.wrapping_sub(offset) as i32;
        pcm.fraction = 0;
        channel.envelope = 0;
        channel.status = Channel::ATTACK | if wave.loops { Channel::LOOPS } else { 0 };
    }
    match next_level(channel, release) {
        Some(level) => channel.envelope = level,
        None => channel.status = 0,
    }
    channel.in_use()
}

/// `None` when the note dies.
fn next_level(channel: &mut Channel, release: Release) -> Option<u8> {
    let level = channel.envelope;
    let scaled = |factor: u8| ((u32::from(level) * u32::from(factor)) >> 8) as u8;
    if channel.is(Channel::ECHOING) {
        let frames = channel.echo_length;
        channel.echo_length = frames.wrapping_sub(1);
        return (frames > 1).then_some(level);
    }
    if channel.is(Channel::RELEASED) {
        let level = match release {
            Release::Exponential => scaled(channel.release),
            Release::Linear => {
                (u16::from(level) + u16::from(channel.release)).saturating_sub(256) as u8
            }
        };
        return if level > channel.echo_volume { Some(level) } else { begin_echo(channel) };
    }
    match channel.status & Channel::STAGE {
        Channel::ATTACK => {
            let level = level.saturating_add(channel.attack);
            channel.status -= u8::from(level == u8::MAX);
            Some(level)
        }
        Channel::DECAY if scaled(channel.decay) > channel.sustain => Some(scaled(channel.decay)),
        Channel::DECAY if channel.sustain == 0 => begin_echo(channel),
        Channel::DECAY => {
            channel.status -= 1;
            Some(channel.sustain)
        }
        _ => Some(level),
    }
}

fn begin_echo(channel: &mut Channel) -> Option<u8> {
    channel.status |= Channel::ECHOING;
    (channel.echo_volume > 0).then_some(channel.echo_volume)
}
