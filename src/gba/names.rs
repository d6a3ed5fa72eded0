//! The datasheet's names for the registers that appear in traces, and for their fields.

use crate::trace::{Register, Write};

/// A name, its lowest bit and its width.
type Field = (&'static str, u32, u32);

const DUTY_ENVELOPE: &[Field] =
    &[("length", 0, 6), ("duty", 6, 2), ("pace", 8, 3), ("up", 11, 1), ("volume", 12, 4)];
const ENVELOPE: &[Field] = &[("length", 0, 6), ("pace", 8, 3), ("up", 11, 1), ("volume", 12, 4)];
const PERIOD: &[Field] =
    &[("period_low", 0, 8), ("period_high", 8, 3), ("use_length", 14, 1), ("trigger", 15, 1)];
const NOISE: &[Field] = &[
    ("divisor", 0, 3),
    ("narrow", 3, 1),
    ("shift", 4, 4),
    ("use_length", 14, 1),
    ("trigger", 15, 1),
];
const PSG_MIX: &[Field] = &[
    ("right_volume", 0, 3),
    ("left_volume", 4, 3),
    ("right_channels", 8, 4),
    ("left_channels", 12, 4),
];
const FIFO_MIX: &[Field] = &[
    ("psg_volume", 0, 2),
    ("a_full", 2, 1),
    ("b_full", 3, 1),
    ("a_right", 8, 1),
    ("a_left", 9, 1),
    ("a_timer", 10, 1),
    ("a_reset", 11, 1),
    ("b_right", 12, 1),
    ("b_left", 13, 1),
    ("b_timer", 14, 1),
    ("b_reset", 15, 1),
];
const DMA_CONTROL: &[Field] = &[
    ("destination_step", 5, 2),
    ("source_step", 7, 2),
    ("repeat", 9, 1),
    ("words", 10, 1),
    ("start", 12, 2),
    ("irq", 14, 1),
    ("enable", 15, 1),
];
const TIMER_CONTROL: &[Field] =
    &[("prescaler", 0, 2), ("cascade", 2, 1), ("irq", 6, 1), ("enable", 7, 1)];

/// The 16-bit register at an even offset in I/O space. Byte registers have Game Boy names too.
fn register(offset: u32) -> Option<(&'static str, [&'static str; 2], &'static [Field])> {
    const WHOLE: [&str; 2] = ["", ""];
    Some(match offset {
        0x60 => ("SOUND1CNT_L", ["NR10", ""], &[("shift", 0, 3), ("down", 3, 1), ("pace", 4, 3)]),
        0x62 => ("SOUND1CNT_H", ["NR11", "NR12"], DUTY_ENVELOPE),
        0x64 => ("SOUND1CNT_X", ["NR13", "NR14"], PERIOD),
        0x68 => ("SOUND2CNT_L", ["NR21", "NR22"], DUTY_ENVELOPE),
        0x6C => ("SOUND2CNT_H", ["NR23", "NR24"], PERIOD),
        0x70 => {
            ("SOUND3CNT_L", ["NR30", ""], &[("two_banks", 5, 1), ("bank", 6, 1), ("enable", 7, 1)])
        }
        0x72 => ("SOUND3CNT_H", ["NR31", "NR32"], &[("length", 0, 8), ("volume", 13, 3)]),
        0x74 => ("SOUND3CNT_X", ["NR33", "NR34"], PERIOD),
        0x78 => ("SOUND4CNT_L", ["NR41", "NR42"], ENVELOPE),
        0x7C => ("SOUND4CNT_H", ["NR43", "NR44"], NOISE),
        0x80 => ("SOUNDCNT_L", ["NR50", "NR51"], PSG_MIX),
        0x82 => ("SOUNDCNT_H", WHOLE, FIFO_MIX),
        0x84 => ("SOUNDCNT_X", ["NR52", ""], &[("enable", 7, 1)]),
        0x88 => ("SOUNDBIAS", WHOLE, &[("bias", 0, 10), ("resolution", 14, 2)]),
        0x90..0xA0 => (
            ["WAVE_RAM0", "WAVE_RAM1", "WAVE_RAM2", "WAVE_RAM3"][offset as usize / 4 % 4],
            WHOLE,
            &[],
        ),
        0xBC | 0xBE => ("DMA1SAD", WHOLE, &[]),
        0xC0 | 0xC2 => ("DMA1DAD", WHOLE, &[]),
        0xC4 => ("DMA1CNT_L", WHOLE, &[("count", 0, 14)]),
        0xC6 => ("DMA1CNT_H", WHOLE, DMA_CONTROL),
        0xC8 | 0xCA => ("DMA2SAD", WHOLE, &[]),
        0xCC | 0xCE => ("DMA2DAD", WHOLE, &[]),
        0xD0 => ("DMA2CNT_L", WHOLE, &[("count", 0, 14)]),
        0xD2 => ("DMA2CNT_H", WHOLE, DMA_CONTROL),
        0x100 => ("TM0CNT_L", WHOLE, &[("reload", 0, 16)]),
        0x102 => ("TM0CNT_H", WHOLE, TIMER_CONTROL),
        0x104 => ("TM1CNT_L", WHOLE, &[("reload", 0, 16)]),
        0x106 => ("TM1CNT_H", WHOLE, TIMER_CONTROL),
        _ => return None,
    })
}

fn io_offset(addr: u32) -> u32 {
    addr.wrapping_sub(0x0400_0000)
}

/// Names the register that a write begins in, and the fields that it covers whole.
pub fn decode_write(write: &Write) -> Option<Register> {
    let offset = io_offset(write.addr);
    let (name, byte_names, _) = register(offset & !1)?;
    let name = match byte_names[offset as usize % 2] {
        byte_name if write.size == 1 && !byte_name.is_empty() => byte_name,
        _ => name,
    };
    // Bits are counted from the start of the first register.
    let first_bit = 8 * (offset & 1);
    let (bits, value) =
        (first_bit..first_bit + 8 * u32::from(write.size), u64::from(write.value) << first_bit);
    let fields = [0, 1].into_iter().flat_map(|half| {
        let fields = register((offset & !1) + 2 * half).map_or(&[][..], |(_, _, fields)| fields);
        fields.iter().map(move |&(name, low, width)| (name, low + 16 * half, width))
    });
    let covered =
        fields.filter(|&(_, low, width)| bits.contains(&low) && bits.contains(&(low + width - 1)));
    let fields =
        covered.map(|(name, low, width)| (name, (value >> low & ((1 << width) - 1)) as u32));
    Some(Register { name: name.to_owned(), fields: fields.collect() })
}

/// The PSG channel, counted from 0, to which a register belongs.
pub fn psg_channel_at(addr: u32) -> Option<usize> {
    match io_offset(addr) {
        offset @ 0x60..0x80 => Some((offset as usize - 0x60) / 8),
        0x90..0xA0 => Some(2),
        _ => None,
    }
}
