//! The sound-only boot as ARM code, for a GSF or an exported cartridge to start with.
//!
//! The code makes the same calls as `emulated`, and sleeps in the BIOS between frames.

use crate::error::{Result, bail};
use crate::gba::{ROM_BASE, ROM_LIMIT};
use crate::mp2k::guest::{IME, USUAL_WAIT_STATES, WAITCNT, sound_info};
use crate::mp2k::profile::{LostAgeCode, Profile};
use crate::mp2k::script::{GameAction, Script};
use crate::mp2k::table::Table;

/// A run of this many equal bytes at the end of a cartridge is treated as padding.
const PADDING_BYTES: usize = 0x1_0000;
/// The space reserved for the start-up code, which needs less.
const STARTUP_BYTES: usize = 0x400;
const CHOICE_BYTES: u32 = 8;

const DISPSTAT: u32 = 0x0400_0004;
const DISPSTAT_VBLANK_IRQ: u32 = 8;
const VCOUNT: u32 = 0x0400_0006;
const IE: u32 = 0x0400_0200;
const IF: u32 = 0x0400_0202;
const VBLANK: u32 = 1;
/// Where the BIOS's waits look for the interrupts that have been served.
const BIOS_FLAGS: u32 = 0x0300_7FF8;
const IRQ_HANDLER: u32 = 0x0300_7FFC;
const CPU_SET_WORDS: u32 = 1 << 26;

const SWI_VBLANK_INTR_WAIT: u32 = 0xEF05_0000;
const SWI_CPU_SET: u32 = 0xEF0B_0000;
const LDR_LITERAL: u32 = 0xE59F_0000;
const LDRB_R1_AT_R1: u32 = 0xE5D1_1000;
const LDRH_R1_AT_R0: u32 = 0xE1D0_10B0;
const CMP_R1_160: u32 = 0xE351_00A0;
const BNE_TWO_BACK: u32 = 0x1AFF_FFFC;
const LDM_R0_R12_AT_R0: u32 = 0xE890_1001;
const STR_R1_AT_R0: u32 = 0xE580_1000;
const STRH_R1_AT_R0: u32 = 0xE1C0_10B0;
const STRB_R1_AT_R0: u32 = 0xE5C0_1000;
const MOV_LR_PC: u32 = 0xE1A0_E00F;
const ADD_LR_PC_1: u32 = 0xE28F_E001;
const THUMB_BX_PC_AND_NOP: u32 = 0x46C0_4778;
const BX_R12: u32 = 0xE12F_FF1C;
const BX_LR: u32 = 0xE12F_FF1E;

/// When the code first calls VSync.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FirstFrame {
    /// At the next VBlank, as for every later frame.
    NextVBlank,
    /// In line 160, even if that has begun. If the song start returns in line 159, VBlank may come
    /// while our code sets up its interrupt, and waiting for the next one would lose a frame.
    Line160,
}

/// A cartridge that starts with our code, which lies in its padding or after its end.
pub struct Patched {
    pub image: Vec<u8>,
    /// Where the [`choice`] of song is.
    pub choice_address: u32,
}

impl Patched {
    /// Makes the cartridge of `table` play the song with this number.
    pub fn new(
        Table { data, profile, .. }: &Table,
        number: u16,
        first_frame: FirstFrame,
    ) -> Result<Self> {
        check(profile)?;
        let cartridge = &data.rom.bytes()[..data.rom.bytes().len().min(ROM_LIMIT)];
        let padding = cartridge.iter().rev().take(PADDING_BYTES);
        let is_padded = padding.filter(|&it| Some(it) == cartridge.last()).count() == PADDING_BYTES;
        let end = cartridge.len() - if is_padded { STARTUP_BYTES } else { 0 };
        let offset = end.next_multiple_of(4);
        let origin = ROM_BASE + offset as u32;
        let (words, entry) = assemble(profile, origin, first_frame);
        let code = [choice(profile, number), bytes(&words)].concat();
        if offset + code.len() > ROM_LIMIT {
            bail!("the cartridge is full, so there is no room for the code that starts a song");
        }
        let mut image = vec![0; cartridge.len().max(offset + code.len())];
        image[..cartridge.len()].copy_from_slice(cartridge);
        image[offset..][..code.len()].copy_from_slice(&code);
        image[..4].copy_from_slice(&branch(ROM_BASE, entry).to_le_bytes());
        Ok(Self { image, choice_address: origin })
    }
}

/// Fails if our code cannot start this driver.
pub fn check(profile: &Profile) -> Result<()> {
    if profile.code.is_init_inlined {
        bail!(
            Unsupported,
            "this game has no routine that only initialises its sound, as happens with link-time \
             optimisation. A cartridge that plays one song or a GSF needs one"
        );
    }
    Ok(())
}

/// What a miniGSF lays over the start of the code: a song's number, and the routine to give it to.
pub fn choice(profile: &Profile, number: u16) -> Vec<u8> {
    let routine = match (Script::of_song(profile, number).actions.first(), profile.code.camelot) {
        (Some((_, GameAction::Request(_))), Some(camelot)) => camelot.request,
        _ => profile.code.song_start,
    };
    bytes(&[number.into(), routine])
}

/// The words that follow a [`choice`] at `origin`, and the address of the first instruction to run.
fn assemble(profile: &Profile, origin: u32, first_frame: FirstFrame) -> (Vec<u32>, u32) {
    let mut arm = Assembler { origin: origin + CHOICE_BYTES, words: Vec::new() };
    let handler = arm.here();
    arm.store(STRH_R1_AT_R0, IF, VBLANK);
    arm.store(STRH_R1_AT_R0, BIOS_FLAGS, VBLANK);
    arm.words.push(BX_LR);

    let (entry, code) = (arm.here(), &profile.code);
    if let Some([from, to, bytes]) = code.block() {
        arm.load(0, from);
        arm.load(1, to);
        arm.load(2, CPU_SET_WORDS | bytes.div_ceil(4));
        arm.words.push(SWI_CPU_SET);
    }
    arm.store(STRH_R1_AT_R0, WAITCNT, USUAL_WAIT_STATES);
    arm.call(code.init);
    // A hack's song start may take a second argument, as CrystalDust's does.
    arm.load(1, 0);
    arm.load(0, origin);
    arm.words.push(LDM_R0_R12_AT_R0);
    arm.call_r12(code.song_start);
    arm.store(STR_R1_AT_R0, IRQ_HANDLER, handler);
    arm.store(STRH_R1_AT_R0, DISPSTAT, DISPSTAT_VBLANK_IRQ);
    arm.store(STRH_R1_AT_R0, IE, VBLANK);
    arm.store(STRH_R1_AT_R0, IME, 1);
    if first_frame == FirstFrame::Line160 {
        arm.load(0, VCOUNT);
        // The last branch skips the wait that follows.
        arm.words.extend([LDRH_R1_AT_R0, CMP_R1_160, BNE_TWO_BACK, branch(0, 8)]);
    }

    let (frame, lost_age) = (arm.here(), code.camelot.and_then(|camelot| camelot.lost_age));
    arm.words.push(SWI_VBLANK_INTR_WAIT);
    arm.call(code.vsync);
    if let Some(LostAgeCode { countdown_copy, ramps, .. }) = lost_age {
        arm.load(0, countdown_copy);
        arm.load(1, profile.sound_info + sound_info::DMA_COUNTDOWN);
        arm.words.extend([LDRB_R1_AT_R1, STRB_R1_AT_R0]);
        arm.call(ramps);
    }
    arm.call(code.main);
    if let Some(LostAgeCode { output, .. }) = lost_age {
        arm.call(output);
    }
    arm.words.push(branch(arm.here(), frame));
    (arm.words, entry)
}

/// The ARM branch from one address to another. Its range covers any cartridge.
fn branch(from: u32, to: u32) -> u32 {
    0xEA00_0000 | to.wrapping_sub(from + 8) >> 2 & 0xFF_FFFF
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

struct Assembler {
    origin: u32,
    words: Vec<u32>,
}

impl Assembler {
    fn here(&self) -> u32 {
        self.origin + 4 * self.words.len() as u32
    }

    /// Loads a constant, which is stored in line after a branch that skips it.
    fn load(&mut self, register: u32, value: u32) {
        self.words.extend([LDR_LITERAL | register << 12, branch(0, 8), value]);
    }

    fn store(&mut self, instruction: u32, address: u32, value: u32) {
        self.load(0, address);
        self.load(1, value);
        self.words.push(instruction);
    }

    fn call(&mut self, routine: u32) {
        self.load(12, routine);
        self.call_r12(routine);
    }

    /// Calls a routine in the same instruction set as `like`. A Thumb routine is given Thumb code
    /// to return to, because The Lost Age's return with `pop {pc}`, which does not switch.
    fn call_r12(&mut self, like: u32) {
        if like & 1 == 0 {
            self.words.extend([MOV_LR_PC, BX_R12]);
        } else {
            self.words.extend([ADD_LR_PC_1, BX_R12, THUMB_BX_PC_AND_NOP]);
        }
    }
}
