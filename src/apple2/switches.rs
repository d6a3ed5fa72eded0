//! The soft switches that choose memory banks and video modes.

/// A switch. The first eight are the IIe's, in the order of $C000-$C00F, and the next four are in
/// the order of $C050-$C057. An odd address turns one on.
#[derive(Clone, Copy)]
pub(super) enum Switch {
    /// 80STORE: `Page2` selects the bank of the first display page, and not another page.
    Store80,
    ReadAux,
    WriteAux,
    /// INTCXROM: the built-in ROM hides all the slots' ROMs.
    InternalSlotRoms,
    /// ALTZP: the zero page, the stack and the language card are the auxiliary ones.
    AuxZeroPage,
    /// SLOTC3ROM: slot 3's ROM hides the built-in one.
    Slot3Rom,
    Columns80,
    AlternateCharacters,
    Text,
    Mixed,
    Page2,
    HighResolution,
    /// INTC8ROM: the built-in ROM is at $C800-$CFFF, since $C3xx was used.
    InternalExpansionRom,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Switches(u16);

impl Switches {
    pub const AFTER_RESET: Self = Self(1 << Switch::Text as u16);

    pub fn is_on(self, switch: Switch) -> bool {
        self.0 >> switch as u16 & 1 != 0
    }

    pub fn with(self, switch: Switch, is_on: bool) -> Self {
        self.with_bit(switch as u16, is_on)
    }

    /// The switches after a write to $C000-$C00F, or any access to $C050-$C057.
    pub fn after_access(self, address: u16) -> Self {
        let first = if address < 0xC050 { Switch::Store80 } else { Switch::Text };
        self.with_bit(first as u16 + (address & 15) / 2, address & 1 != 0)
    }

    fn with_bit(self, bit: u16, is_on: bool) -> Self {
        Self(self.0 & !(1 << bit) | u16::from(is_on) << bit)
    }
}
