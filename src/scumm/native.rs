//! The native player: all sound types, written once over a table of timings.

use super::plan::Plan;
use super::resource::{REST, Resource, Sound, Sweep};
use super::timing::{Cost, Table};
use crate::Result;
use crate::apple2::silence;
use crate::trace::{Body, End, Event, Header, Source};

const NOISE_MASKS: [u8; 10] = [0x3F, 0x3F, 0x7F, 0x7F, 0x7F, 0x7F, 0xFF, 0xFF, 0xFF, 0x0F];

/// Hears what the player does.
pub trait Listener {
    /// `times` of a table entry are spent.
    fn spend(&mut self, _cost: Cost, _times: u64) {}
    fn toggle(&mut self, t: u64);
    /// A sound has ended.
    fn end(&mut self, _t: u64, _has_toggled: bool) {}
}

impl Listener for Vec<Event> {
    fn toggle(&mut self, t: u64) {
        self.push(Event::at(t, Body::Toggle));
    }

    fn end(&mut self, t: u64, has_toggled: bool) {
        self.extend((!has_toggled).then(|| silence(t)));
    }
}

/// Plays a plan, a note at a time.
pub struct Player {
    plan: Plan,
    output: Output,
    /// The index in the plan of the sound that is playing or next.
    sound: usize,
    /// The pass that is playing, from 1; 0 before the sound has begun.
    pass: u32,
    /// The index of the next note in the pass.
    note: usize,
    pub notes: u64,
}

/// What lasts from one note to the next.
struct Output {
    table: Table,
    now: u64,
    has_toggled: bool,
    noise: [u8; 256],
    /// It survives from sound to sound. Where the game starts it is unknown.
    noise_index: u8,
    /// A sweep's next delay count.
    sweep: Option<u8>,
    /// The two voices' down-counters.
    counters: [u8; 2],
}

impl Player {
    pub fn new(plan: Plan, table: Table, noise: [u8; 256]) -> Self {
        let output = Output {
            table,
            now: 0,
            has_toggled: false,
            noise,
            noise_index: 0,
            sweep: None,
            counters: [0; 2],
        };
        Self { plan, output, sound: 0, pass: 0, note: 0, notes: 0 }
    }

    pub fn now(&self) -> u64 {
        self.output.now
    }

    /// Plays one note, or passes from one pass or sound to the next. Returns false at the end.
    pub fn step(&mut self, listener: &mut impl Listener) -> bool {
        let Some((due, resource)) = self.plan.starts.get(self.sound) else { return false };
        let output = &mut self.output;
        let [start, repeat, end] = frame_costs(resource);
        if self.pass == 0 {
            (output.now, output.has_toggled) = (output.now.max(*due), false);
        } else if output.note(&resource.sound, self.note, listener) {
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
            output.wait(cost, 0, listener);
        }
        (self.pass, self.note) = (self.pass + 1, 0);
        if self.pass > resource.passes {
            listener.end(output.now, output.has_toggled);
            (self.sound, self.pass) = (self.sound + 1, 0);
        }
        true
    }
}

fn is_rest(sound: &Sound, note: usize) -> bool {
    match sound {
        Sound::Tones { pitches, .. } | Sound::Clicks { pitches, .. } => pitches[note] == REST,
        Sound::Voices(chords) => chords[note][..2] == [0, 0],
        _ => false,
    }
}

/// What is spent before the first pass, between passes, and after the last.
fn frame_costs(resource: &Resource) -> [Option<Cost>; 3] {
    match resource.sound {
        Sound::Silent => return [Some(Cost::Silent), None, None],
        Sound::Empty => return [Some(Cost::EmptyStart), Some(Cost::EmptyRepeat), None],
        Sound::Sweep(Sweep { down: false, .. }) => [Cost::UpStart, Cost::UpRepeat, Cost::UpEnd],
        Sound::Sweep(_) => [Cost::DownStart, Cost::DownRepeat, Cost::DownEnd],
        Sound::Tones { .. } => [Cost::TonesStart, Cost::TonesRepeat, Cost::TonesEnd],
        Sound::Clicks { .. } => [Cost::ClicksStart, Cost::ClicksRepeat, Cost::ClicksEnd],
        Sound::Voices(_) => [Cost::VoicesStart, Cost::VoicesRepeat, Cost::VoicesEnd],
        Sound::Noise { .. } => [Cost::NoiseStart, Cost::NoiseRepeat, Cost::NoiseEnd],
    }
    .map(Some)
}

impl Output {
    /// Spends a table entry, and `counts` turns of a delay loop.
    fn wait(&mut self, cost: Cost, counts: u64, listener: &mut impl Listener) {
        listener.spend(cost, 1);
        self.now += self.table.get(cost) + counts * self.table.get(Cost::DelayCount);
    }

    fn toggle(&mut self, listener: &mut impl Listener) {
        self.has_toggled = true;
        listener.toggle(self.now);
    }

    fn has_byte_counts(&self) -> bool {
        self.table.get(Cost::ByteCounts) != 0
    }

    /// The turns of a loop that counts a byte down: it wraps, and 0 means 256.
    fn turns(&self, count: u64) -> u64 {
        if self.has_byte_counts() { u64::from((count as u8).wrapping_sub(1)) + 1 } else { count }
    }

    /// Plays note `index` of a pass. Returns false if there is none.
    fn note(&mut self, sound: &Sound, index: usize, listener: &mut impl Listener) -> bool {
        match sound {
            Sound::Silent | Sound::Empty => None,
            Sound::Sweep(sweep) => self.sweep_step(*sweep, index == 0, listener),
            Sound::Tones { count, pitches } => {
                pitches.get(index).map(|&it| self.tone(*count, it, listener))
            }
            Sound::Clicks { count, pitches } => {
                pitches.get(index).map(|&it| self.click(*count, it, listener))
            }
            Sound::Voices(chords) => {
                chords.get(index).map(|&it| self.chord(it, index == 0, listener))
            }
            Sound::Noise { count } => {
                NOISE_MASKS.get(index).map(|&it| self.noise(*count, it, listener))
            }
        }
        .is_some()
    }

    fn sweep_step(
        &mut self,
        sweep: Sweep,
        is_first: bool,
        listener: &mut impl Listener,
    ) -> Option<()> {
        let delay = if is_first { sweep.start } else { self.sweep? };
        if !is_first {
            self.wait(if sweep.down { Cost::DownStep } else { Cost::UpStep }, 0, listener);
        }
        // The game's loop runs while its count is not negative.
        let more = if self.has_byte_counts() && sweep.count > 128 { 0 } else { sweep.count };
        for _ in 0..=more {
            self.toggle(listener);
            self.wait(Cost::SweepGap, self.turns(delay.into()), listener);
        }
        self.sweep = sweep.after(delay);
        Some(())
    }

    fn tone(&mut self, count: u8, pitch: u8, listener: &mut impl Listener) {
        self.wait(Cost::TonesNote, 0, listener);
        if pitch == REST {
            return self.wait(Cost::TonesRest, 0, listener);
        }
        for _ in 0..self.turns(u64::from(count) + u64::from(pitch >> 3)) {
            for half in [Cost::TonesFirst, Cost::TonesSecond] {
                self.wait(half, 256 - u64::from(pitch), listener);
                self.toggle(listener);
            }
        }
    }

    fn click(&mut self, count: u8, pitch: u8, listener: &mut impl Listener) {
        self.wait(Cost::ClicksNote, 0, listener);
        if pitch == REST {
            return self.wait(Cost::ClicksRest, 0, listener);
        }
        for _ in 0..self.turns(count.into()) {
            self.wait(Cost::ClicksGap, 256 - u64::from(pitch), listener);
            self.toggle(listener);
        }
    }

    /// Each voice puts out a pulse one tick wide whenever its counter runs out.
    fn chord(
        &mut self,
        [second, first, duration]: [u8; 3],
        is_first: bool,
        listener: &mut impl Listener,
    ) {
        if is_first {
            self.counters = [80, 10];
        }
        self.wait(Cost::VoicesChord, 0, listener);
        // A first voice with no period takes the second's, which is then mute but still counts.
        let periods = [if first == 0 { second } else { first }, second];
        let audible = [periods[0] != 0, first != 0 && second != 0];
        let mut ticks_left = 256 * (u64::from(duration.wrapping_sub(1)) + 1) - 3;
        let mut is_high = false;
        while ticks_left > 0 {
            let expired = [0, 1].map(|voice| self.counters[voice] == 1);
            let pulse = if expired[0] { audible[0] } else { expired[1] && audible[1] };
            if std::mem::replace(&mut is_high, pulse) != pulse {
                self.toggle(listener);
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
            listener.spend(Cost::VoicesTick, ticks);
            self.now += ticks * self.table.get(Cost::VoicesTick);
            ticks_left -= ticks;
        }
    }

    fn noise(&mut self, count: u8, mask: u8, listener: &mut impl Listener) {
        self.wait(Cost::NoiseMask, 0, listener);
        for _ in 0..self.turns(count.into()) {
            let delay =
                u64::from((self.noise[usize::from(self.noise_index)] & mask).wrapping_sub(1)) + 1;
            self.noise_index = self.noise_index.wrapping_add(1);
            for half in [Cost::NoiseFirst, Cost::NoiseSecond] {
                self.wait(half, delay, listener);
                self.toggle(listener);
            }
        }
    }
}

/// The native engine.
pub struct Native {
    pub header: Header,
    pub player: Player,
}

impl Source for Native {
    fn header(&self) -> &Header {
        &self.header
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let (first, player) = (events.len(), &mut self.player);
        let goes_on = player.step(events);
        let cut = player.plan.end;
        let is_cut = cut.is_some_and(|cut| player.now() >= cut);
        if is_cut {
            events.truncate(first + events[first..].partition_point(|event| event.t < cut));
        }
        let t = Some(cut.unwrap_or(player.now()));
        let end = End { t, frame: None, notes: Some(player.notes), is_final: cut.is_none() };
        Ok((is_cut || !goes_on).then_some(end))
    }
}
