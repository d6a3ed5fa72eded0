//! The PCM voices that an MP2K trace has sounding, for comparisons at the level `audible`.

use super::data::Voice as SongVoice;
use super::state::{Channel, PCM_CHANNELS};
use crate::gba::PsgHearing;
use crate::trace::{Body, Event, Hearing, Kind, Voice, VoiceField};

const UNITS: [&str; PCM_CHANNELS] = [
    "pcm0", "pcm1", "pcm2", "pcm3", "pcm4", "pcm5", "pcm6", "pcm7", "pcm8", "pcm9", "pcm10",
    "pcm11", "pcm12", "pcm13", "pcm14", "pcm15",
];
/// Two mixers may each round a position by a sample.
const ROUNDING_SAMPLES: u64 = 2;
/// A mixer at 60 frames a second gets 0.46% less far in a frame. A quarter of a semitone is 1.5%.
const SPEED_SLACK_PERMILLE: u64 = 10;

/// The state fields of a channel that bear on its sound. Those that a port may lack are optional.
#[derive(Clone, Copy, Default)]
struct HeardChannel {
    status: u8,
    /// Its status at the end of the last frame.
    earlier_status: u8,
    voice_type: u8,
    wave: i64,
    frequency: i64,
    envelope: i64,
    /// Left, then right.
    volumes: [i64; 2],
    gains: [i64; 2],
    samples_left: Option<i64>,
    /// Its wave and the samples left of it at the end of the last frame, if it sounded then.
    before: Option<(i64, i64)>,
    /// Whether the last frame was the first of its note.
    has_just_begun: bool,
    /// The samples that its note has played.
    played: u64,
}

#[derive(Default)]
pub struct Mp2kHearing {
    psg: PsgHearing,
    channels: [HeardChannel; PCM_CHANNELS],
    master_volume: i64,
    reverb: i64,
    /// Whether the reference's mixer is known to store its gains. If it is not, they are worked out from
    /// the envelope, in a trace that has one.
    stores_gains: bool,
    has_envelopes: bool,
}

impl Mp2kHearing {
    pub fn new(stores_gains: bool) -> Self {
        Self { stores_gains, ..Self::default() }
    }

    fn set(&mut self, unit: &str, field: &str, value: i64) {
        let Some(index) = UNITS.iter().position(|&it| it == unit) else {
            match (unit, field) {
                ("driver", "master_volume") => self.master_volume = value,
                ("driver", "reverb") => self.reverb = value,
                _ => {}
            }
            return;
        };
        let channel = &mut self.channels[index];
        match field {
            "status" => channel.status = value as u8,
            "voice_type" => channel.voice_type = value as u8,
            "wave" => channel.wave = value,
            "frequency" => channel.frequency = value,
            "envelope" => (channel.envelope, self.has_envelopes) = (value, true),
            "left" => channel.volumes[0] = value,
            "right" => channel.volumes[1] = value,
            "left_gain" => channel.gains[0] = value,
            "right_gain" => channel.gains[1] = value,
            "samples_left" => channel.samples_left = Some(value),
            _ => {}
        }
    }

    /// The voice of a channel, unless it is dead or silent.
    fn voice_at_end_of_frame(&mut self, index: usize) -> Option<Voice> {
        let channel = &mut self.channels[index];
        let (state, before) =
            (Channel { status: channel.status, ..Channel::default() }, channel.before.take());
        if !state.in_use() {
            return None;
        }
        let (left, loops) = (channel.samples_left, state.is(Channel::LOOPS));
        channel.before = left.map(|left| (channel.wave, left));
        let before = before.filter(|&(wave, before)| wave == channel.wave && Some(before) >= left);
        // Once a wave has gone back to its loop, how far it has moved cannot be told from where it is.
        let usual = channel.usual_speed();
        let is_clear_of_the_end =
            |&(_, before): &(i64, i64)| !loops || before.unsigned_abs() > 3 * usual;
        let speed = before
            .filter(is_clear_of_the_end)
            .zip(left)
            .map(|((_, before), left)| before.abs_diff(left));
        channel.played = speed.map_or(0, |speed| channel.played.saturating_add(speed));
        // After a note's first frame, its position depends on both its start and its speed. So the start
        // gets a wide slack there, and is worked out closely in the second frame, when the speed is known.
        let is_second_frame = std::mem::replace(&mut channel.has_just_begun, before.is_none());
        let start = match (before, speed) {
            _ if loops => None,
            (None, _) => left.map(|left| (left, slack(usual) + 2 * usual)),
            (Some((_, before)), Some(speed)) if is_second_frame => {
                Some((before.saturating_add_unsigned(speed), slack(usual)))
            }
            _ => None,
        };
        let progress = [
            speed.map(|speed| VoiceField {
                slack: slack(speed),
                ..VoiceField::exact("speed", speed as i64)
            }),
            start.map(|(left, slack)| VoiceField { slack, ..VoiceField::exact("start", left) }),
        ];

        let level = (self.master_volume.saturating_add(1)).saturating_mul(channel.envelope) >> 4;
        let derived = channel.volumes.map(|volume| volume.saturating_mul(level) >> 8);
        let gains = if self.stores_gains || !self.has_envelopes { channel.gains } else { derived };
        let is_ending =
            !loops && left.is_some_and(|left| left.max(0) as u64 <= slack(channel.played));
        (gains != [0; 2])
            .then(|| Voice { is_ending, ..channel.voice(index, gains, progress, self.reverb) })
    }
}

/// By how much two mixers may disagree on a distance of this many samples.
fn slack(samples: u64) -> u64 {
    ROUNDING_SAMPLES + samples.saturating_mul(SPEED_SLACK_PERMILLE) / 1000
}

impl HeardChannel {
    /// At most about how many samples of its wave a frame should play.
    fn usual_speed(&self) -> u64 {
        /// The samples in a frame at the library's highest rate.
        const FASTEST_MIXER: u64 = 704;
        if self.voice_type & SongVoice::FIXED == 0 {
            u64::from(self.frequency as u32) / 59 + 1
        } else {
            FASTEST_MIXER
        }
    }

    /// The stage in which the envelope took this frame's step, even if that step has ended it.
    fn stage(&self) -> &'static str {
        let was_held = self.earlier_status & Channel::STAGE != 0
            && self.earlier_status & (Channel::RELEASED | Channel::ECHOING) == 0;
        match if was_held { self.earlier_status & Channel::STAGE } else { Channel::ATTACK } {
            _ if self.status & Channel::ECHOING != 0 => "echo",
            _ if self.status & Channel::RELEASED != 0 => "release",
            Channel::ATTACK => "attack",
            Channel::DECAY => "decay",
            _ => "sustain",
        }
    }

    fn voice(
        &self,
        index: usize,
        [left, right]: [i64; 2],
        progress: [Option<VoiceField>; 2],
        reverb: i64,
    ) -> Voice {
        // A fixed-rate voice plays at the mixer's rate, whatever its key.
        let frequency = if self.voice_type & SongVoice::FIXED == 0 { self.frequency } else { 0 };
        let fields = [
            VoiceField::exact("wave", self.wave),
            // A port that computes it in floating point may round it the other way.
            VoiceField { slack: 1, ..VoiceField::exact("frequency", frequency) },
            VoiceField::exact("is_reversed", self.voice_type & SongVoice::REVERSE != 0),
            VoiceField { follows_envelope: true, ..VoiceField::exact("left_gain", left) },
            VoiceField { follows_envelope: true, ..VoiceField::exact("right_gain", right) },
            VoiceField::exact("reverb", reverb),
        ];
        let fields = fields.into_iter().chain(progress.into_iter().flatten()).collect();
        Voice {
            kind: Kind::State,
            name: "pcm",
            unit: UNITS[index],
            fields,
            stage: Some(self.stage()),
            is_ending: false,
        }
    }
}

impl Hearing for Mp2kHearing {
    fn kinds(&self) -> &'static [Kind] {
        &[Kind::State, Kind::Write]
    }

    fn hear(&mut self, event: &mut Event) -> bool {
        let Body::State(state) = &event.body else { return self.psg.hear(event) };
        state.set.iter().for_each(|(field, value)| self.set(&state.unit, field, *value));
        false
    }

    fn fields(&self) -> Vec<(Kind, String)> {
        let progress = ["speed", "start"].map(|name| Some(VoiceField::exact(name, 0)));
        let voice = HeardChannel::default().voice(0, [0; 2], progress, 0);
        voice.field_names().into_iter().chain(self.psg.fields()).collect()
    }

    fn end_frame(&mut self) -> Vec<Voice> {
        let mut voices = self.psg.end_frame();
        voices.extend((0..PCM_CHANNELS).filter_map(|index| self.voice_at_end_of_frame(index)));
        self.channels.iter_mut().for_each(|channel| channel.earlier_status = channel.status);
        voices
    }
}
