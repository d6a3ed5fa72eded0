//! The switches of the language card, whose 16 KiB of RAM can stand in for the ROM at $D000-$FFFF.
//!
//! They follow the card's published behaviour. Unverified: none was tried on hardware.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LanguageCard {
    /// The card has two banks at $D000-$DFFF.
    pub bank_1: bool,
    pub reads_ram: bool,
    pub writes_ram: bool,
    /// Whether the last access to the switches was a read of an odd address.
    write_armed: bool,
}

impl LanguageCard {
    /// The state after a reset: reads come from the ROM, and writes go to bank 2.
    pub const AFTER_RESET: Self =
        Self { bank_1: false, reads_ram: false, writes_ram: true, write_armed: false };

    /// Handles an access to $C080-$C08F. The address's low bits are `B-MM`. B selects bank 1, and
    /// RAM is readable if MM is 00 or 11. An even address forbids writing, and two successive reads
    /// of odd addresses allow it.
    pub fn switch(&mut self, address: u16, is_read: bool) {
        let is_odd = address & 1 != 0;
        self.bank_1 = address & 8 != 0;
        self.reads_ram = matches!(address & 3, 0 | 3);
        self.writes_ram = is_odd && (self.writes_ram || is_read && self.write_armed);
        self.write_armed = is_odd && is_read;
    }
}
