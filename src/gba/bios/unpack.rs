//! The BIOS's decompression services. Each reads from r0 and writes to r1.
//!
//! Except for BitUnPack, the data begins with a word that has a parameter in its low four bits and
//! the unpacked size in its high 24.

use crate::cpu::arm::Width;
use crate::gba::bus::SystemBus;

/// Packed data, read in order.
struct Packed<'a> {
    bus: &'a SystemBus,
    addr: u32,
}

impl Packed<'_> {
    fn take(&mut self, width: Width) -> u32 {
        let value = self.bus.peek(self.addr, width);
        self.addr = self.addr.wrapping_add(width.bytes());
        value
    }

    fn byte(&mut self) -> u8 {
        self.take(Width::Byte) as u8
    }
}

/// Performs service 0x10 to 0x18, and returns the number of bytes that it unpacked.
pub fn serve(bus: &mut SystemBus, service: u8, [source, destination, info]: [u32; 3]) -> u32 {
    // The BIOS refuses to read itself.
    if source & 0x0E00_0000 == 0 {
        return 0;
    }
    let mut packed = Packed { bus, addr: source };
    let bytes = if service == 0x10 {
        widen_bits(&mut packed, info)
    } else {
        let header = packed.take(Width::Word);
        let size = header as usize >> 8;
        let mut bytes = match service {
            0x11 | 0x12 => lz77(&mut packed, size, destination),
            0x13 => huffman(&mut packed, size, header & 0xF),
            0x14 | 0x15 => run_length(&mut packed, size),
            0x16 | 0x17 => sum_differences(&mut packed, size, Width::Byte),
            _ => sum_differences(&mut packed, size, Width::Half),
        };
        bytes.truncate(size);
        bytes
    };
    // The variants for video memory write halfwords, and lose an odd byte at the end.
    let width = match service {
        0x11 | 0x14 | 0x16 => Width::Byte,
        0x10 | 0x13 => Width::Word,
        _ => Width::Half,
    };
    let mut addr = destination;
    for unit in bytes.chunks_exact(width.bytes() as usize) {
        let value = unit.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
        bus.poke(addr, width, value);
        addr = addr.wrapping_add(width.bytes());
    }
    bytes.len() as u32
}

/// Each bit of a flag byte, from the top, announces a plain byte or a reference: four bits of
/// length less 3, and twelve of distance less 1.
fn lz77(packed: &mut Packed, size: usize, destination: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size {
        let flags = packed.byte();
        for bit in (0..8).rev() {
            if flags >> bit & 1 == 0 {
                bytes.push(packed.byte());
                continue;
            }
            let reference = usize::from(u16::from_be_bytes([packed.byte(), packed.byte()]));
            for _ in 0..(reference >> 12) + 3 {
                let from = bytes.len().wrapping_sub((reference & 0xFFF) + 1);
                // A reference may reach to what lies ahead of the destination.
                let earlier =
                    || packed.bus.peek(destination.wrapping_add(from as u32), Width::Byte);
                bytes.push(bytes.get(from).copied().unwrap_or_else(|| earlier() as u8));
            }
        }
    }
    bytes
}

/// A tree, then words of code from the top bit down. A node has the offset of its pair of children
/// in six bits, and in bits 7 and 6 whether each is a symbol of `symbol_bits` bits.
fn huffman(packed: &mut Packed, size: usize, symbol_bits: u32) -> Vec<u8> {
    const ROOT: usize = 1;
    let pairs = packed.byte();
    let mut tree = vec![pairs];
    tree.extend((0..=2 * usize::from(pairs)).map(|_| packed.byte()));
    let (mut output, mut node) = (BitPacker::default(), ROOT);
    while output.bytes.len() < size {
        let code = packed.take(Width::Word);
        for side in (0..32).rev().map(|bit| (code >> bit & 1) as usize) {
            let child = (node & !1) + 2 * usize::from(tree[node] & 0x3F) + 2 + side;
            // The real routine would wander through memory; a broken tree ends ours.
            let Some(&symbol) = tree.get(child) else { return output.bytes };
            if tree[node] & 0x80 >> side == 0 {
                node = child;
            } else {
                output.push(symbol.into(), if symbol_bits == 4 { 4 } else { 8 });
                node = ROOT;
            }
        }
    }
    output.bytes
}

/// A flag byte with its top bit set announces a run, less 3; otherwise plain bytes, less 1.
fn run_length(packed: &mut Packed, size: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size {
        match usize::from(packed.byte()) {
            flag @ 0x80.. => bytes.resize(bytes.len() + flag - 0x80 + 3, packed.byte()),
            flag => bytes.extend((0..=flag).map(|_| packed.byte())),
        }
    }
    bytes
}

fn sum_differences(packed: &mut Packed, size: usize, width: Width) -> Vec<u8> {
    let (mut bytes, mut sum) = (Vec::new(), 0_u32);
    while bytes.len() < size {
        sum = sum.wrapping_add(packed.take(width));
        bytes.extend(&sum.to_le_bytes()[..width.bytes() as usize]);
    }
    bytes
}

/// BitUnPack. At `info` are the source's bytes (16 bits), the widths of a field before and after
/// (8 each), and an offset to add (31), to zeros too if the last bit is set.
fn widen_bits(packed: &mut Packed, info: u32) -> Vec<u8> {
    let mut info = Packed { bus: packed.bus, addr: info };
    let [count, from, to, offset] =
        [Width::Half, Width::Byte, Width::Byte, Width::Word].map(|width| info.take(width));
    let mut output = BitPacker::default();
    if matches!(from, 1 | 2 | 4 | 8) && matches!(to, 1 | 2 | 4 | 8 | 16 | 32) {
        for byte in (0..count).map(|_| u32::from(packed.byte())) {
            for field in (0..8 / from).map(|index| byte >> (index * from) & ((1 << from) - 1)) {
                let is_offset = field != 0 || offset >> 31 != 0;
                output.push(field + if is_offset { offset & 0x7FFF_FFFF } else { 0 }, to);
            }
        }
    }
    output.bytes
}

/// Fields gathered into words, from the low bits up.
#[derive(Default)]
struct BitPacker {
    bytes: Vec<u8>,
    word: u32,
    used_bits: u32,
}

impl BitPacker {
    /// `bits` divides 32.
    fn push(&mut self, field: u32, bits: u32) {
        self.word |= field << self.used_bits;
        self.used_bits = (self.used_bits + bits) % 32;
        if self.used_bits == 0 {
            self.bytes.extend(std::mem::take(&mut self.word).to_le_bytes());
        }
    }
}
