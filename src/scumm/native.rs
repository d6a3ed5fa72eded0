//! The native player: all sound types, written once over a table of timings.

use super::noise::NoiseTable;
use super::resource::{PitchSweep, REST, SoundData, SoundResource};
use super::schedule::SoundSchedule;
use super::timing::{Cost, TimingTable};
use crate::Result;
use crate::apple2::silence_cue;
use crate::trace::{Body, End, Event, Header, Source};

const NOISE_MASKS: [u8; 10] = [0x3F, 0x3F, 0x7F, 0x7F, 0x7F, 0x7F, 0xFF, 0xFF, 0xFF, 0x0F];

/// Receives the player's actions as they happen.
pub trait PlayerObserver {
    /// The player spends the cycles of one table entry, `times` times.
    fn spend(&mut self, _cost: Cost, _times: u64) {}
    fn toggle(&mut self, t: u64);
    /// A sound has ended.
    fn end(&mut self, _t: u64, _has_toggled: bool) {}
}

impl PlayerObserver for Vec<Event> {
    fn toggle(&mut self, t: u64) {
        self.push(Event::at(t, Body::Toggle));
    }

    fn end(&mut self, t: u64, has_toggled: bool) {
        self.extend((!has_toggled).then(|| silence_cue(t)));
    }
}

/// Plays a schedule of sounds, one note at a time.
pub struct SpeakerPlayer {
    schedule: SoundSchedule,
    generator: ToggleGenerator,
    /// The index in the schedule of the sound that is playing or comes next.
    sound: usize,
    /// The pass that is playing, from 1; 0 before the sound has begun.
    pass: u32,
    /// The index of the next note in the pass.
    note: usize,
    pub notes: u64,
}

/// Turns notes into toggles, and holds the state that lasts from one note to the next.
struct ToggleGenerator {
    table: TimingTable,
    now: u64,
    has_toggled: bool,
    noise: NoiseTable,
    /// The position in `noise`, which carries over from sound to sound. Its initial value in the
    /// game is unknown.
    noise_index: u8,
    /// A sweep's next delay count.
    sweep: Option<u8>,
    /// The two voices' down-counters.
    counters: [u8; 2],
}

impl SpeakerPlayer {
    pub fn new(schedule: SoundSchedule, table: TimingTable, noise: NoiseTable) -> Self {
        let generator = ToggleGenerator {
            table,
            now: 0,
            has_toggled: false,
            noise,
            noise_index: 0,
            sweep: None,
            counters: [0; 2],
        };
        Self { schedule, generator, sound: 0, pass: 0, note: 0, notes: 0 }
    }

    pub fn now(&self) -> u64 {
        self.generator.now
    }

    /// Plays one note, or moves to the next pass or sound. Returns false at the end.
    pub fn step(&mut self, observer: &mut impl PlayerObserver) -> bool {
        let Some((due, resource)) = self.schedule.starts.get(self.sound) else { return false };
        let generator = &mut self.generator;
        let [start, repeat, end] = pass_costs(resource);
        if self.pass == 0 {
            (generator.now, generator.has_toggled) = (generator.now.max(*due), false);
        } else if generator.note(&resource.sound, self.note, observer) {
            self.note += 1;
            self.notes += u64::from(!is_rest(&resource.sound, self.note - 1));
            return true;
        }
        let cost = match self.pass {
            0 => start,
            pass if pass < resource.passes => repeat,
            _ => end,
        };
        if let Some(cost) = cost {
            generator.wait(cost, 0, observer);
        }
        (self.pass, self.note) = (self.pass + 1, 0);
        if self.pass > resource.passes {
            observer.end(generator.now, generator.has_toggled);
            (self.sound, self.pass) = (self.sound + 1, 0);
        }
        true
    }
}

fn is_rest(sound: &SoundData, note: usize) -> bool {
    match sound {
        SoundData::Tones { pitches, .. } | SoundData::Clicks { pitches, .. } => {
            pitches[note] == REST
        }
        SoundData::Voices(chords) => chords[note][..2] == [0, 0],
        _ => false,
    }
}

/// The table entries that are spent before the first pass, between passes, and after the last.
fn pass_costs(resource: &SoundResource) -> [Option<Cost>; 3] {
    match resource.sound {
        SoundData::Silent => return [Some(Cost::Silent), None, None],
        SoundData::Empty => return [Some(Cost::EmptyStart), Some(Cost::EmptyRepeat), None],
        SoundData::Sweep(PitchSweep { down: false, .. }) => {
            [Cost::UpStart, Cost::UpRepeat, Cost::UpEnd]
        }
        SoundData::Sweep(_) => [Cost::DownStart, Cost::DownRepeat, Cost::DownEnd],
        SoundData::Tones { .. } => [Cost::TonesStart, Cost::TonesRepeat, Cost::TonesEnd],
        SoundData::Clicks { .. } => [Cost::ClicksStart, Cost::ClicksRepeat, Cost::ClicksEnd],
        SoundData::Voices(_) => [Cost::VoicesStart, Cost::VoicesRepeat, Cost::VoicesEnd],
        SoundData::Noise { .. } => [Cost::NoiseStart, Cost::NoiseRepeat, Cost::NoiseEnd],
    }
    .map(Some)
}

impl ToggleGenerator {
    /// Spends a table entry, and `counts` turns of a delay loop.
    fn wait(&mut self, cost: Cost, counts: u64, observer: &mut impl PlayerObserver) {
        observer.spend(cost, 1);
        self.now += self.table.get(cost) + counts * self.table.get(Cost::DelayCount);
    }

    fn toggle(&mut self, observer: &mut impl PlayerObserver) {
        self.has_toggled = true;
        observer.toggle(self.now);
    }

    fn has_byte_counts(&self) -> bool {
        self.table.get(Cost::ByteCounts) != 0
    }

    /// The number of turns that a loop makes when it counts down a byte: the count wraps, and 0
    /// means 256.
    fn turns(&self, count: u64) -> u64 {
        if self.has_byte_counts() { u64::from((count as u8).wrapping_sub(1)) + 1 } else { count }
    }

    /// Plays note `index` of a pass. Returns false if there is none.
    fn note(
        &mut self,
        sound: &SoundData,
        index: usize,
        observer: &mut impl PlayerObserver,
    ) -> bool {
        match sound {
            SoundData::Silent | SoundData::Empty => None,
            SoundData::Sweep(sweep) => self.sweep_step(*sweep, index == 0, observer),
            SoundData::Tones { count, pitches } => {
                pitches.get(index).map(|&it| self.tone(*count, it, observer))
            }
            SoundData::Clicks { count, pitches } => {
                pitches.get(index).map(|&it| self.click(*count, it, observer))
            }
            SoundData::Voices(chords) => {
                chords.get(index).map(|&it| self.chord(it, index == 0, observer))
            }
            SoundData::Noise { count } => {
                NOISE_MASKS.get(index).map(|&it| self.noise(*count, it, observer))
            }
        }
        .is_some()
    }

    fn sweep_step(
        &mut self,
        sweep: PitchSweep,
        is_first: bool,
        observer: &mut impl PlayerObserver,
    ) -> Option<()> {
        let delay = if is_first { sweep.start } else { self.sweep? };
        if !is_first {
            self.wait(if sweep.down { Cost::DownStep } else { Cost::UpStep }, 0, observer);
        }
        // The game's loop runs while its count is not negative.
        let more = if self.has_byte_counts() && sweep.count > 128 { 0 } else { sweep.count };
        for _ in 0..=more {
            self.toggle(observer);
            self.wait(Cost::SweepGap, self.turns(delay.into()), observer);
        }
        self.sweep = sweep.after(delay);
        Some(())
    }

    fn tone(&mut self, count: u8, pitch: u8, observer: &mut impl PlayerObserver) {
        self.wait(Cost::TonesNote, 0, observer);
        if pitch == REST {
            return self.wait(Cost::TonesRest, 0, observer);
        }
        for _ in 0..self.turns(u64::from(count) + u64::from(pitch >> 3)) {
            for half in [Cost::TonesFirst, Cost::TonesSecond] {
                self.wait(half, 256 - u64::from(pitch), observer);
                self.toggle(observer);
            }
        }
    }

    fn click(&mut self, count: u8, pitch: u8, observer: &mut impl PlayerObserver) {
        self.wait(Cost::ClicksNote, 0, observer);
        if pitch == REST {
            return self.wait(Cost::ClicksRest, 0, observer);
        }
        for _ in 0..self.turns(count.into()) {
            self.wait(Cost::ClicksGap, 256 - u64::from(pitch), observer);
            self.toggle(observer);
        }
    }

    /// Plays a two-voice chord. Each voice outputs a pulse one tick wide whenever its counter runs
    /// out.
    fn chord(
        &mut self,
        [second, first, duration]: [u8; 3],
        is_first: bool,
        observer: &mut impl PlayerObserver,
    ) {
        if is_first {
            self.counters = [80, 10];
        }
        self.wait(Cost::VoicesChord, 0, observer);
        // If the first voice has no period, it takes the second voice's period. The second voice is
        // then silent, but its counter keeps running.
        let periods = [if first == 0 { second } else { first }, second];
        let audible = [periods[0] != 0, first != 0 && second != 0];
        let mut ticks_left = 256 * (u64::from(duration.wrapping_sub(1)) + 1) - 3;
        let mut is_high = false;
        while ticks_left > 0 {
            let expired = [0, 1].map(|voice| self.counters[voice] == 1);
            let pulse = if expired[0] { audible[0] } else { expired[1] && audible[1] };
            let is_muted = ticks_left <= self.table.get(Cost::VoicesMuted);
            if std::mem::replace(&mut is_high, pulse) != pulse && !is_muted {
                self.toggle(observer);
            }
            // Nothing happens between the end of one pulse and the next expiry.
            let quiet = self.counters.map(|counter| counter.wrapping_sub(1));
            let ticks =
                if pulse { 1 } else { u64::from(quiet[0].min(quiet[1])).clamp(1, ticks_left) };
            for voice in 0..2 {
                let counter = &mut self.counters[voice];
                *counter =
                    if expired[voice] { periods[voice] } else { counter.wrapping_sub(ticks as u8) };
            }
            observer.spend(Cost::VoicesTick, ticks);
            self.now += ticks * self.table.get(Cost::VoicesTick);
            ticks_left -= ticks;
        }
    }

    fn noise(&mut self, count: u8, mask: u8, observer: &mut impl PlayerObserver) {
        self.wait(Cost::NoiseMask, 0, observer);
        for _ in 0..self.turns(count.into()) {
            let delay =
                u64::from((self.noise.0[usize::from(self.noise_index)] & mask).wrapping_sub(1)) + 1;
            self.noise_index = self.noise_index.wrapping_add(1);
            for half in [Cost::NoiseFirst, Cost::NoiseSecond] {
                self.wait(half, delay, observer);
                self.toggle(observer);
            }
        }
    }
}

/// The native engine.
pub struct SpeakerSource {
    pub header: Header,
    pub player: SpeakerPlayer,
}

impl Source for SpeakerSource {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, player) = (events.len(), &mut self.player);
        let goes_on = player.step(events);
        let cut = player.schedule.end;
        let is_cut = cut.is_some_and(|cut| player.now() >= cut);
        if is_cut {
            events.truncate(first + events[first..].partition_point(|event| event.t < cut));
        }
        let t = Some(cut.unwrap_or(player.now()));
        let end = End { t, frame: None, notes: Some(player.notes), is_final: cut.is_none() };
        Ok((is_cut || !goes_on).then_some(end))
    }
}
