//! The sound registers, 0x0400_0060 to 0x0400_009F, and the meaning of their fields.
//!
//! ```text
//!             NRx0          NRx1          NRx2          NRx3          NRx4
//! 0 square 1  60 .PPP DSSS  62 WWLL LLLL  63 VVVV UPPP  64 FFFF FFFF  65 TE.. .FFF
//! 1 square 2                68 WWLL LLLL  69 VVVV UPPP  6C FFFF FFFF  6D TE.. .FFF
//! 2 wave      70 OBD. ....  72 LLLL LLLL  73 QVV. ....  74 FFFF FFFF  75 TE.. .FFF
//! 3 noise                   78 ..LL LLLL  79 VVVV UPPP  7C SSSS NRRR  7D TE.. ....
//!
//! 80 NR50        .LLL .RRR            PSG volume of each side
//! 81 NR51        LLLL RRRR            PSG channels heard on each side
//! 82 SOUNDCNT_H  xTLR xTLR .... BAPP  B's and A's reset, timer and sides; B, A and PSG volume
//! 84 NR52        E... SSSS            master enable, channel status
//! 88 SOUNDBIAS   RR.. ..BB BBBB BBB.  resolution, bias
//! 90 wave RAM    the 16 bytes of the bank that is not playing
//! ```

const BASE: u32 = 0x0400_0060;
pub const NR10: u32 = 0x0400_0060;
pub const NR30: u32 = 0x0400_0070;
const NR50: u32 = 0x0400_0080;
const NR51: u32 = 0x0400_0081;
const SOUNDCNT_H: u32 = 0x0400_0082;
pub const SOUNDCNT_H_HIGH: u32 = 0x0400_0083;
pub const NR52: u32 = 0x0400_0084;
const SOUNDBIAS: u32 = 0x0400_0088;
const WAVE_RAM: u32 = 0x0400_0090;
const END: u32 = 0x0400_00A0;

pub const NRX1: [u32; 4] = [0x0400_0062, 0x0400_0068, 0x0400_0072, 0x0400_0078];
pub const NRX2: [u32; 4] = [0x0400_0063, 0x0400_0069, 0x0400_0073, 0x0400_0079];
const NRX3: [u32; 4] = [0x0400_0064, 0x0400_006C, 0x0400_0074, 0x0400_007C];
pub const NRX4: [u32; 4] = [0x0400_0065, 0x0400_006D, 0x0400_0075, 0x0400_007D];

/// The index of the wave channel.
pub const WAVE: usize = 2;
/// The index of the noise channel.
pub const NOISE: usize = 3;

/// The bits that read back; the rest read as zero.
#[rustfmt::skip]
const READABLE: [u8; (WAVE_RAM - BASE) as usize] = [
    0x7F, 0x00, 0xC0, 0xFF, 0x00, 0x40, 0x00, 0x00, // 60
    0xC0, 0xFF, 0x00, 0x00, 0x00, 0x40, 0x00, 0x00, // 68
    0xE0, 0x00, 0x00, 0xE0, 0x00, 0x40, 0x00, 0x00, // 70
    0x00, 0xFF, 0x00, 0x00, 0xFF, 0x40, 0x00, 0x00, // 78
    0x77, 0xFF, 0x0F, 0x77, 0x80, 0x00, 0x00, 0x00, // 80
    0xFE, 0xC3, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, // 88
];

/// The address and value of each byte of a write, in ascending order.
pub fn bytes_of(addr: u32, size: u8, value: u32) -> impl Iterator<Item = (u32, u8)> {
    (0..size.into()).map(move |lane| addr.wrapping_add(lane)).zip(value.to_le_bytes())
}

/// The register file alone. It knows no time, so NR52's status bits read as zero.
#[derive(Clone)]
pub struct SoundRegisters {
    bytes: [u8; READABLE.len()],
    wave_ram: [u8; 32],
}

impl SoundRegisters {
    /// As the BIOS leaves them: sound off, and a bias of 0x200.
    pub fn new() -> Self {
        let mut registers = Self { bytes: [0; _], wave_ram: [0; _] };
        registers.write(SOUNDBIAS, 2, 0x200);
        registers
    }

    /// Writes `size` bytes. Those that miss the sound registers are ignored.
    pub fn write(&mut self, addr: u32, size: u8, value: u32) {
        for (addr, byte) in bytes_of(addr, size, value) {
            self.write8(addr, byte);
        }
    }

    /// What the CPU would read. Zero outside the sound registers.
    pub fn read8(&self, addr: u32) -> u8 {
        match addr {
            BASE..WAVE_RAM => self.get(addr) & READABLE[(addr - BASE) as usize],
            WAVE_RAM..END => self.wave_ram[self.wave_ram_index(addr)],
            _ => 0,
        }
    }

    /// With the master enable off, the PSG's registers are held at zero.
    pub(super) fn write8(&mut self, addr: u32, byte: u8) {
        match addr {
            BASE..WAVE_RAM => self.set(addr, byte),
            WAVE_RAM..END => self.wave_ram[self.wave_ram_index(addr)] = byte,
            _ => {}
        }
        if !self.enabled() {
            self.bytes[..(SOUNDCNT_H - BASE) as usize].fill(0);
        }
    }

    fn get(&self, addr: u32) -> u8 {
        self.bytes[(addr - BASE) as usize]
    }

    fn get16(&self, addr: u32) -> u16 {
        u16::from_le_bytes([self.get(addr), self.get(addr + 1)])
    }

    fn set(&mut self, addr: u32, byte: u8) {
        self.bytes[(addr - BASE) as usize] = byte;
    }

    fn wave_ram_index(&self, addr: u32) -> usize {
        16 * (1 - self.wave_bank()) + (addr - WAVE_RAM) as usize
    }
}

/// Fields. A `side` is 0 for left and 1 for right, and a `fifo` is 0 for A and 1 for B.
impl SoundRegisters {
    pub(super) fn enabled(&self) -> bool {
        self.get(NR52) & 0x80 != 0
    }

    /// In ticks of 128 Hz; 0 is off.
    pub(super) fn sweep_period(&self) -> u8 {
        self.get(NR10) >> 4 & 7
    }

    pub(super) fn sweep_descends(&self) -> bool {
        self.get(NR10) & 8 != 0
    }

    pub(super) fn sweep_shift(&self) -> u8 {
        self.get(NR10) & 7
    }

    pub(super) fn duty(&self, channel: usize) -> usize {
        usize::from(self.get(NRX1[channel]) >> 6)
    }

    pub(super) fn length_enabled(&self, channel: usize) -> bool {
        self.get(NRX4[channel]) & 0x40 != 0
    }

    pub(super) fn initial_volume(&self, channel: usize) -> u8 {
        self.get(NRX2[channel]) >> 4
    }

    pub(super) fn envelope_rises(&self, channel: usize) -> bool {
        self.get(NRX2[channel]) & 8 != 0
    }

    /// In ticks of 64 Hz; 0 is off.
    pub(super) fn envelope_period(&self, channel: usize) -> u8 {
        self.get(NRX2[channel]) & 7
    }

    /// What the Game Boy calls the channel's DAC. Without it the channel cannot be on.
    pub(super) fn powered(&self, channel: usize) -> bool {
        if channel == WAVE { self.get(NR30) & 0x80 != 0 } else { self.get(NRX2[channel]) >= 8 }
    }

    /// The 11-bit value that a channel's divider counts up from.
    pub(super) fn frequency(&self, channel: usize) -> u16 {
        self.get16(NRX3[channel]) & 0x7FF
    }

    /// The sweep writes its result back.
    pub(super) fn set_swept_frequency(&mut self, frequency: u16) {
        self.set(NRX3[0], frequency as u8);
        self.set(NRX4[0], self.get(NRX4[0]) & !7 | (frequency >> 8) as u8);
    }

    fn wave_bank(&self) -> usize {
        usize::from(self.get(NR30) >> 6 & 1)
    }

    /// 32, or 64 when the wave channel plays both banks in turn.
    pub(super) fn wave_digits(&self) -> u64 {
        32 << (self.get(NR30) >> 5 & 1)
    }

    /// The four-bit sample at a position, counted from the top of the selected bank's first byte.
    pub(super) fn wave_digit(&self, position: u64) -> u8 {
        let byte = self.wave_ram[(16 * self.wave_bank() + position as usize / 2) % 32];
        if position & 1 == 0 { byte >> 4 } else { byte & 15 }
    }

    pub(super) fn wave_volume_quarters(&self) -> u8 {
        [0, 4, 2, 1, 3, 3, 3, 3][usize::from(self.get(NRX2[WAVE]) >> 5)]
    }

    /// Cycles between shifts: the noise runs at 524,288 Hz / r / 2^(s + 1), where r = 0 means 0.5.
    pub(super) fn noise_period_cycles(&self) -> u64 {
        let control = self.get(NRX3[NOISE]);
        (64 * u64::from(control & 7)).max(32) << (control >> 4)
    }

    /// With s at 14 or 15, the noise's shift register gets no clock.
    pub(super) fn noise_is_clocked(&self) -> bool {
        self.get(NRX3[NOISE]) >> 4 < 14
    }

    /// The length of the noise's shift register.
    pub(super) fn noise_bits(&self) -> u32 {
        if self.get(NRX3[NOISE]) & 8 == 0 { 15 } else { 7 }
    }

    /// Half steps of the DAC for each of a channel's 15 levels. At most, a channel spans about a
    /// quarter of the DAC's range. Unverified: the prohibited PSG volume 3, taken as 100%.
    pub(super) fn psg_gain(&self, channel: usize, side: usize) -> i32 {
        let shift = 4 * (1 - side);
        let heard = self.get(NR51) >> (shift + channel) & 1;
        let volume = (self.get(NR50) >> shift & 7) + 1;
        i32::from(heard * volume) << (self.get(SOUNDCNT_H) & 3).min(2)
    }

    /// Half steps of the DAC for each of a FIFO's levels. At 100% it spans the whole range.
    pub(super) fn fifo_gain(&self, fifo: usize, side: usize) -> i32 {
        let heard = self.enabled() && self.get(SOUNDCNT_H_HIGH) >> (4 * fifo + 1 - side) & 1 != 0;
        i32::from(heard) * (4 << (self.get(SOUNDCNT_H) >> (2 + fifo) & 1))
    }

    /// Timer 0 or 1.
    pub(super) fn fifo_timer(&self, fifo: usize) -> u8 {
        self.get(SOUNDCNT_H_HIGH) >> (4 * fifo + 2) & 1
    }

    /// The DAC's ten-bit level in silence.
    pub(super) fn bias(&self) -> i32 {
        i32::from(self.get16(SOUNDBIAS) & 0x3FE)
    }

    /// From 0, nine bits at 32,768 Hz, to 3, six bits at 262,144 Hz.
    pub(super) fn resolution(&self) -> u32 {
        u32::from(self.get16(SOUNDBIAS) >> 14)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_read_back_through_their_masks_and_only_with_sound_on() {
        let mut registers = SoundRegisters::new();
        let fill_and_read = |registers: &mut SoundRegisters| {
            (0x0400_0060..NR52).step_by(4).for_each(|addr| registers.write(addr, 4, u32::MAX));
            [0x60, 0x62, 0x63, 0x64, 0x65, 0x73, 0x7C, 0x81, 0x83]
                .map(|n| registers.read8(0x0400_0000 + n))
        };
        assert_eq!(registers.read8(SOUNDBIAS + 1), 2);
        assert_eq!(fill_and_read(&mut registers), [0, 0, 0, 0, 0, 0, 0, 0, 0x77]);
        registers.write(NR52, 1, 0x8F);
        assert_eq!(
            fill_and_read(&mut registers),
            [0x7F, 0xC0, 0xFF, 0, 0x40, 0xE0, 0xFF, 0xFF, 0x77]
        );
        assert_eq!(registers.read8(NR52), 0x80);
        registers.write(NR52, 1, 0);
        assert_eq!(registers.read8(0x0400_0063), 0);
    }
}
