//! How many cycles the real BIOS spends in the services that the substitute computes in one step.
//!
//! Each figure leaves out the SWI handler. The fitted ones give the times that mgba-emu/suite
//! measured on hardware, for the few operands that it tries; other operands are unverified.

/// Fitted at one operand, though the real routine's multiplies depend on it.
pub const ARC_TANGENT: u32 = 51;
/// CpuSet before its loop. Fitted for copies of halfwords, to `haltcnt` in nba-emu/hw-test and
/// `timing/` in alyosha-tas/gba-tests.
pub const BEFORE_SET: u32 = 35;
/// CpuFastSet before its loop. Fitted for copies.
pub const BEFORE_FAST_SET: u32 = 29;

/// HardReset, which shows the logo: about two seconds, says GBATEK.
pub const HARD_RESET: u32 = 2 << 24;

/// Unverified: stands for any other calculation.
pub const CALCULATION: u32 = 64;
/// Unverified: to unpack one byte.
pub const UNPACKED_BYTE: u32 = 24;
/// Unverified: to make one affine matrix.
pub const MATRIX: u32 = 64;

/// Div, given the quotient's magnitude. Fitted at two points.
pub fn division(quotient: u32) -> u32 {
    9 + long_division(quotient)
}

/// Sqrt, taken to be Newton's method from a power of two above the root. Fitted at three points.
pub fn square_root(square: u32) -> u32 {
    let doublings = (0..16).find(|&n| square >> n <= 1 << n).unwrap_or(16);
    let (mut cycles, mut guess) = (13 + 6 * doublings, 1 << doublings);
    loop {
        let quotient = square.checked_div(guess).unwrap_or(0);
        cycles += 6 + long_division(quotient);
        let better = guess.midpoint(quotient);
        if better >= guess {
            return cycles;
        }
        guess = better;
    }
}

/// Shifting and subtracting takes the same time for each bit of the quotient.
fn long_division(quotient: u32) -> u32 {
    13 * ((quotient | 1).ilog2() + 1)
}
