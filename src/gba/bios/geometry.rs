//! The BIOS's angles and affine matrices. A full turn is 0x1_0000, and a ratio of 1 is 0x4000.

use crate::cpu::arm::Width;
use crate::gba::bus::SystemBus;

/// More matrices than fit in any RAM. A call that asks for more would run for minutes.
const MAX_MATRICES: u32 = 0x8000;

/// ArcTan: an odd polynomial, which is accurate for ratios from -1 to 1.
pub fn arc_tangent(ratio: i32) -> i32 {
    const COEFFICIENTS: [i32; 8] = [0xA9, 0x390, 0x91C, 0xFB6, 0x16AA, 0x2081, 0x3651, 0xA2F9];
    let square = -(ratio.wrapping_mul(ratio) >> 14);
    let sum = COEFFICIENTS.iter().fold(0_i32, |sum, next| (sum.wrapping_mul(square) >> 14) + next);
    ratio.wrapping_mul(sum) >> 16
}

/// ArcTan2: the direction of a point, from the octant and the smaller ratio.
pub fn direction(x: i32, y: i32) -> u16 {
    let angle = |over: i32, under: i32| arc_tangent((over << 14).checked_div(under).unwrap_or(0));
    let turn = if x.unsigned_abs() >= y.unsigned_abs() {
        angle(y, x) + if x < 0 { 0x8000 } else { 0 }
    } else {
        (if y < 0 { 0xC000 } else { 0x4000 }) - angle(x, y)
    };
    turn as u16
}

/// The sine of `step` 256ths of a turn, rounded towards zero. It is a Taylor series in 30-bit
/// fixed point, since nothing that feeds a trace may use floating point.
fn sine(step: u8) -> i32 {
    const ONE: i64 = 1 << 30;
    const HALF_PI: i64 = 1_686_629_713;
    let within_quarter = i64::from((step % 128).min(128 - step % 128));
    let x = HALF_PI * within_quarter / 64;
    let series =
        (1..=7).rev().fold(ONE, |rest, n| ONE - x * x / ONE * rest / ONE / (2 * n * (2 * n + 1)));
    // The few units added keep the sine of a right angle from falling just short of 1.
    let magnitude = ((x * series / ONE + 16) >> 16) as i32;
    if step < 128 { magnitude } else { -magnitude }
}

/// The matrix for the two scales (8.8) and the angle at `addr`.
fn matrix(bus: &SystemBus, addr: u32) -> [i32; 4] {
    let [x, y, angle] = [0, 2, 4].map(|offset| signed_half(bus, addr.wrapping_add(offset)));
    let step = (angle >> 8) as u8;
    let (sin, cos) = (sine(step), sine(step.wrapping_add(64)));
    [(x * cos) >> 14, -((x * sin) >> 14), (y * sin) >> 14, (y * cos) >> 14]
}

fn signed_half(bus: &SystemBus, addr: u32) -> i32 {
    (bus.peek(addr, Width::Half) as i16).into()
}

fn put_matrix(bus: &mut SystemBus, addr: u32, stride: u32, matrix: [i32; 4]) {
    for (index, value) in (0..).zip(matrix) {
        bus.poke(addr.wrapping_add(stride.wrapping_mul(index)), Width::Half, value as u32);
    }
}

/// BgAffineSet. Each source has the centre in the map (two words), the centre on the screen (two
/// halfwords), scales and angle; each result, a matrix and an origin. Returns how many it made.
pub fn set_backgrounds(bus: &mut SystemBus, [source, destination, count]: [u32; 3]) -> u32 {
    let count = count.min(MAX_MATRICES);
    for index in 0..count {
        let from = |offset| source.wrapping_add(20 * index + offset);
        let to = |offset| destination.wrapping_add(16 * index + offset);
        let [x, y] = [8, 10].map(|offset| signed_half(bus, from(offset)));
        let matrix @ [a, b, c, d] = matrix(bus, from(12));
        put_matrix(bus, to(0), 2, matrix);
        for (offset, across, down) in [(0, a, b), (4, c, d)] {
            let shift = across.wrapping_mul(x).wrapping_add(down.wrapping_mul(y));
            let origin = bus.peek(from(offset), Width::Word).wrapping_sub(shift as u32);
            bus.poke(to(8 + offset), Width::Word, origin);
        }
    }
    count
}

/// ObjAffineSet, whose results' elements lie `stride` bytes apart. Returns how many it made.
pub fn set_sprites(
    bus: &mut SystemBus,
    [source, destination, count]: [u32; 3],
    stride: u32,
) -> u32 {
    let count = count.min(MAX_MATRICES);
    for index in 0..count {
        let matrix = matrix(bus, source.wrapping_add(8 * index));
        put_matrix(bus, destination.wrapping_add(stride.wrapping_mul(4 * index)), stride, matrix);
    }
    count
}
