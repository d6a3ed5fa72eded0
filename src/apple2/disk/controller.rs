//! The Disk II controller, with its two drives.
//!
//! The disk turns only when the program looks, by as many bits as have passed. The controller's
//! state machine is modelled by what it does, a bit at a time, and the head moves at once.
//! Unverified: copy protections that measure less than a bit's time, or the head's inertia.

use std::collections::VecDeque;

use super::surface::{BIT_TIME, QUARTER_TRACKS, Surface, Track};

/// The motor runs for about a second after it is switched off.
const MOTOR_DELAY_CYCLES: u64 = 1_000_000;
/// One turn of a disk with nothing on it.
const BLANK_TRACK_BITS: usize = 51_200;
/// After this many zeros in a row, the drive's amplifier makes ones out of noise.
const MAX_ZEROS: u8 = 3;

#[derive(Clone, Copy, Default)]
struct Drive {
    disk: Option<usize>,
    quarter_track: usize,
    /// The bit that is under the head, on a track of `track_bits`.
    position: usize,
    track_bits: usize,
}

#[derive(Clone)]
pub struct Controller {
    disks: Vec<Surface>,
    drives: [Drive; 2],
    selected: usize,
    /// The cycle, drive and disk of each change that is yet to come, earliest first.
    changes: VecDeque<(u64, usize, usize)>,
    /// A bit for each of the stepper's four magnets.
    phases: u8,
    /// The cycle at which the motor stops.
    motor_end: u64,
    /// The switches Q6 and Q7.
    is_loading: bool,
    is_writing: bool,
    /// The moment up to which the disk has turned, in eighths of a cycle.
    turned_until: u64,
    /// The bits of the byte that is being read or written.
    register: u8,
    /// The last whole byte. The latch shows it until two bits of the next have come.
    whole_byte: u8,
    zeros: u8,
    noise: u32,
}

impl Controller {
    pub fn new(disks: Vec<Surface>) -> Self {
        Self {
            disks,
            drives: [Drive { disk: Some(0), ..Drive::default() }, Drive::default()],
            selected: 0,
            changes: VecDeque::new(),
            phases: 0,
            motor_end: 0,
            is_loading: false,
            is_writing: false,
            turned_until: 0,
            register: 0,
            whole_byte: 0,
            zeros: 0,
            noise: 1,
        }
    }

    pub fn queue_change(&mut self, at_cycle: u64, drive: usize, disk: usize) {
        self.changes.push_back((at_cycle, drive, disk));
    }

    /// An access to one of its 16 switches, of which an odd address turns one on. Returns the
    /// latch, which only an even address puts on the bus.
    pub fn access(&mut self, address: u16, written: Option<u8>, now: u64) -> Option<u8> {
        while let Some((at, drive, disk)) = self.changes.pop_front_if(|change| change.0 <= now) {
            self.turn_until(at);
            for (index, it) in self.drives.iter_mut().enumerate() {
                it.disk =
                    if index == drive { Some(disk) } else { it.disk.filter(|&it| it != disk) };
            }
        }
        self.turn_until(now);
        let is_on = address & 1 != 0;
        match address >> 1 & 7 {
            phase @ 0..4 => self.phases = self.phases & !(1 << phase) | u8::from(is_on) << phase,
            4 if is_on => self.motor_end = u64::MAX,
            4 => self.motor_end = self.motor_end.min(now + MOTOR_DELAY_CYCLES),
            5 => self.selected = is_on.into(),
            6 => self.is_loading = is_on,
            _ => self.is_writing = is_on,
        }
        if now < self.motor_end && address & 15 < 12 {
            self.move_head();
        }
        if self.is_loading && self.is_writing {
            self.register = written.unwrap_or(self.register);
        } else if self.is_loading {
            // This senses the write protection, and drops the byte that was being read.
            let is_protected = self.surface().is_some_and(|it| it.is_write_protected);
            (self.register, self.whole_byte) = (0, if is_protected { 0xFF } else { 0 });
        }
        (!is_on).then_some(if self.register < 2 { self.whole_byte } else { self.register })
    }

    /// Whether the motor is switched on.
    pub fn is_running(&self) -> bool {
        self.motor_end == u64::MAX
    }

    fn surface(&self) -> Option<&Surface> {
        self.disks.get(self.drives[self.selected].disk?)
    }

    /// The magnets repeat every eight quarter tracks. The head goes to the nearest place between
    /// those that are on, unless they balance.
    fn move_head(&mut self) {
        let is_on = |phase: u8| i8::from(self.phases >> phase & 1 != 0);
        let target = match (is_on(0) - is_on(2), is_on(1) - is_on(3)) {
            (0, 0) => return,
            (1, side) => side,
            (0, side) => 2 * side,
            (_, side) => 4 - side,
        };
        let head = &mut self.drives[self.selected].quarter_track;
        let distance = (isize::from(target) - *head as isize + 4).rem_euclid(8) - 4;
        if distance != -4 {
            *head = head.saturating_add_signed(distance).min(QUARTER_TRACKS - 1);
        }
    }

    fn turn_until(&mut self, cycle: u64) {
        let recorded = self.surface().filter(|_| !self.is_writing).map(|it| it.bit_time);
        let bit_time = u64::from(recorded.unwrap_or(BIT_TIME));
        let bits = (8 * cycle.min(self.motor_end)).saturating_sub(self.turned_until) / bit_time;
        self.turned_until =
            if cycle < self.motor_end { self.turned_until + bits * bit_time } else { 8 * cycle };

        let drive = &mut self.drives[self.selected];
        let surface = drive.disk.and_then(|disk| self.disks.get_mut(disk));
        let may_write = surface.as_ref().is_some_and(|it| !it.is_write_protected);
        let mut track = surface.and_then(|it| it.track_mut(drive.quarter_track));
        // On a track of another length, the head is at the same angle.
        let length = track.as_deref().map_or(BLANK_TRACK_BITS, Track::length);
        if drive.track_bits != length {
            drive.position =
                (drive.position as u64 * length as u64 / drive.track_bits.max(1) as u64) as usize;
            drive.track_bits = length;
        }
        // Whole turns before the last leave no trace.
        for _ in 0..bits.min(bits % length as u64 + length as u64) {
            drive.position = if drive.position + 1 == length { 0 } else { drive.position + 1 };
            if self.is_writing {
                if let Some(track) = track.as_deref_mut().filter(|_| may_write) {
                    track.set_bit(drive.position, self.register & 0x80 != 0);
                }
                self.register <<= 1;
            } else if !self.is_loading {
                let mut bit = track.as_deref().is_some_and(|it| it.bit(drive.position));
                self.zeros = if bit { 0 } else { self.zeros.saturating_add(1) };
                if self.zeros > MAX_ZEROS {
                    // A fixed sequence, with about three ones in ten, keeps runs repeatable.
                    self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                    bit = self.noise < u32::MAX / 10 * 3;
                }
                self.register = self.register << 1 | u8::from(bit);
                if self.register & 0x80 != 0 {
                    self.whole_byte = std::mem::take(&mut self.register);
                }
            }
        }
    }
}
