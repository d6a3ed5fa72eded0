//! Collects the driver's writes to the OPL.

use crate::opl::{ATTACK_DECAY, ATTENUATION, LEVEL, WAVEFORM};

/// The writes that have been made, as addresses and values.
#[derive(Default)]
pub struct WriteLog(pub Vec<(u16, u8)>);

impl WriteLog {
    pub fn write(&mut self, addr: u16, value: u8) {
        self.0.push((addr, value));
    }

    /// Mutes and clears a bank. Like DMX, this also writes to the addresses that are not registers.
    pub fn clear_bank(&mut self, bank: u16) {
        const LAST_OPERATOR: u16 = 0x15;
        (LEVEL..=LEVEL + LAST_OPERATOR).for_each(|addr| self.write(bank + addr, ATTENUATION));
        (ATTACK_DECAY..=WAVEFORM + LAST_OPERATOR)
            .chain(1..LEVEL)
            .for_each(|addr| self.write(bank + addr, 0));
    }
}
