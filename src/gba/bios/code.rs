//! The part of the BIOS substitute that runs on the guest's CPU.
//!
//! These routines are ARM code so that they take their time as code does, and can be interrupted.
//! Each `nop` is there to take as long as the real BIOS does: in the SWI handler, in Halt, and from
//! an interrupt to the end of IntrWait. Evidence: the timing and count-up cases of mgba-emu/suite.
//! Unverified: the time before IntrWait first halts, and that of the fills.
//!
//! The handlers and Halt return from the addresses that the real ones do, which code can see in r14.

pub const SWI_VECTOR: u32 = 0x008;
pub const SERVICE: u32 = 0x01C;
pub const VBLANK_INTR_WAIT: u32 = 0x020;
pub const INTR_WAIT: u32 = 0x028;
pub const FILL_HALFWORDS: u32 = 0x070;
pub const COPY_HALFWORDS: u32 = 0x088;
pub const FILL_WORDS: u32 = 0x0A0;
pub const COPY_WORDS: u32 = 0x0B4;
pub const FILL_BLOCKS: u32 = 0x0C8;
pub const COPY_BLOCKS: u32 = 0x0FC;
pub const SPEND: u32 = 0x118;
pub const RETURN: u32 = 0x120;
pub const HALT: u32 = 0x19C;
pub const START_SOUND: u32 = 0x1B8;

pub const CODE: &[u32] = &[
    // Exception vectors
    0x0000_0000,
    0x0000_0000,
    0xEA00_004C, // 008  b SWI
    0x0000_0000,
    0x0000_0000,
    0x0000_0000,
    0xEA00_0042, // 018  b IRQ
    // SERVICE. Never executed: the machine steps in here.
    0xE12F_FF1E, // 01C  bx lr
    // VBLANK_INTR_WAIT. Falls through.
    0xE3A0_0001, // 020  mov r0, #1
    0xE3A0_1001, // 024  mov r1, #1
    // INTR_WAIT. Halts until the game's handler sets a bit of r1 at 0x0300_7FF8.
    // If r0, old bits do not count.
    0xE3A0_C301, // 028  mov r12, #0x0400_0000
    0xE3A0_3001, // 02C  mov r3, #1
    0xE5CC_C208, // 030  strb r12, [r12, #0x208]
    0xE15C_20B8, // 034  ldrh r2, [r12, #-8]
    0xE1C2_B001, // 038  bic r11, r2, r1
    0xE14C_B0B8, // 03C  strh r11, [r12, #-8]
    0xE5CC_3208, // 040  strb r3, [r12, #0x208]
    0xE350_0000, // 044  cmp r0, #0
    0x13A0_2000, // 048  movne r2, #0
    0xE012_0001, // 04C  ands r0, r2, r1
    0x1A00_0001, // 050  bne 05C
    0xE5CC_C301, // 054  strb r12, [r12, #0x301]
    0xEAFF_FFF4, // 058  b 030
    0xE1A0_0000, // 05C  nop
    0xE1A0_0000, // 060  nop
    0xE1A0_0000, // 064  nop
    0xE1A0_0000, // 068  nop
    0xE12F_FF1E, // 06C  bx lr
    // FILL_HALFWORDS. The copying routines take r0 = source, r1 = destination, r11 = 0 and r12 = bytes.
    0xE1D0_30B0, // 070  ldrh r3, [r0]
    0xE15B_000C, // 074  cmp r11, r12
    0x2A00_0025, // 078  bhs END_SET
    0xE181_30BB, // 07C  strh r3, [r1, r11]
    0xE28B_B002, // 080  add r11, r11, #2
    0xEAFF_FFFA, // 084  b 074
    // COPY_HALFWORDS
    0xE15B_000C, // 088  cmp r11, r12
    0x2A00_0020, // 08C  bhs END_SET
    0xE190_30BB, // 090  ldrh r3, [r0, r11]
    0xE181_30BB, // 094  strh r3, [r1, r11]
    0xE28B_B002, // 098  add r11, r11, #2
    0xEAFF_FFF9, // 09C  b COPY_HALFWORDS
    // FILL_WORDS
    0xE8B0_0008, // 0A0  ldmia r0!, {r3}
    0xE25C_C004, // 0A4  subs r12, r12, #4
    0x4A00_0019, // 0A8  bmi END_SET
    0xE8A1_0008, // 0AC  stmia r1!, {r3}
    0xEAFF_FFFB, // 0B0  b 0A4
    // COPY_WORDS
    0xE25C_C004, // 0B4  subs r12, r12, #4
    0x4A00_0015, // 0B8  bmi END_SET
    0xE8B0_0008, // 0BC  ldmia r0!, {r3}
    0xE8A1_0008, // 0C0  stmia r1!, {r3}
    0xEAFF_FFFA, // 0C4  b COPY_WORDS
    // FILL_BLOCKS. A block is eight words.
    0xE92D_43F0, // 0C8  push {r4-r9, lr}
    0xE590_2000, // 0CC  ldr r2, [r0]
    0xE1A0_3002, // 0D0  mov r3, r2
    0xE1A0_4002, // 0D4  mov r4, r2
    0xE1A0_5002, // 0D8  mov r5, r2
    0xE1A0_6002, // 0DC  mov r6, r2
    0xE1A0_7002, // 0E0  mov r7, r2
    0xE1A0_8002, // 0E4  mov r8, r2
    0xE1A0_9002, // 0E8  mov r9, r2
    0xE8A1_03FC, // 0EC  stmia r1!, {r2-r9}
    0xE25C_C020, // 0F0  subs r12, r12, #32
    0xCAFF_FFFC, // 0F4  bgt 0EC
    0xE8BD_83F0, // 0F8  pop {r4-r9, pc}
    // COPY_BLOCKS
    0xE92D_43F0, // 0FC  push {r4-r9, lr}
    0xE8B0_03FC, // 100  ldmia r0!, {r2-r9}
    0xE8A1_03FC, // 104  stmia r1!, {r2-r9}
    0xE25C_C020, // 108  subs r12, r12, #32
    0xCAFF_FFFB, // 10C  bgt 100
    0xE8BD_83F0, // 110  pop {r4-r9, pc}
    // END_SET. Falls through, to take as long as the real CpuSet does to return.
    0xE3A0_C008, // 114  mov r12, #8
    // SPEND. Takes r12 cycles and one more, for work that the machine has done at once.
    0xE25C_C004, // 118  subs r12, r12, #4
    0x8AFF_FFFD, // 11C  bhi SPEND
    // RETURN
    0xE12F_FF1E, // 120  bx lr
    0x0000_0000,
    // IRQ. Calls the handler whose address the game keeps at 0x0300_7FFC.
    0xE92D_500F, // 128  push {r0-r3, r12, lr}
    0xE3A0_0301, // 12C  mov r0, #0x0400_0000
    0xE28F_E000, // 130  add lr, pc, #0
    0xE510_F004, // 134  ldr pc, [r0, #-4]
    0xE8BD_500F, // 138  pop {r0-r3, r12, lr}
    0xE25E_F004, // 13C  subs pc, lr, #4
    // SWI. Runs service r12 in System mode, with the caller's IRQ mask. Its second word is also
    // what the real BIOS has fetched on leaving an IRQ.
    0xE92D_5800, // 140  push {r11, r12, lr}
    0xE55E_C002, // 144  ldrb r12, [lr, #-2]
    0xE14F_B000, // 148  mrs r11, spsr
    0xE92D_0800, // 14C  stmfd sp!, {r11}
    0xE20B_B080, // 150  and r11, r11, #0x80
    0xE38B_B01F, // 154  orr r11, r11, #0x1f
    0xE121_F00B, // 158  msr cpsr_c, r11
    0xE92D_4004, // 15C  push {r2, lr}
    0xE1A0_0000, // 160  nop
    0xE1A0_0000, // 164  nop
    0xE1A0_0000, // 168  nop
    0xEBFF_FFAA, // 16C  bl SERVICE
    0xE8BD_4004, // 170  pop {r2, lr}
    0xE1A0_0000, // 174  nop
    0xE321_F0D3, // 178  msr cpsr_c, #0xD3
    0xE8BD_0800, // 17C  ldmfd sp!, {r11}
    0xE169_F00B, // 180  msr spsr_fc, r11
    0xE8BD_5800, // 184  pop {r11, r12, lr}
    0xE1B0_F00E, // 188  movs pc, lr
    0x0000_0000,
    // What the real BIOS has fetched on leaving a SWI.
    0xE3A0_2004, // 190  mov r2, #4
    0x0000_0000,
    0x0000_0000,
    // HALT. Writes HALTCNT.
    0xE1A0_0000, // 19C  nop
    0xE1A0_0000, // 1A0  nop
    0xE1A0_0000, // 1A4  nop
    0xE1A0_0000, // 1A8  nop
    0xE3A0_C301, // 1AC  mov r12, #0x0400_0000
    0xE5CC_C301, // 1B0  strb r12, [r12, #0x301]
    0xE12F_FF1E, // 1B4  bx lr
    // START_SOUND. Starts timer 0 as line 159 next begins, and then stores r1 at r0.
    0xE3A0_C301, // 1B8  mov r12, #0x0400_0000
    0xE5DC_3006, // 1BC  ldrb r3, [r12, #6]
    0xE353_009F, // 1C0  cmp r3, #159
    0x0AFF_FFFC, // 1C4  beq 1BC
    0xE5DC_3006, // 1C8  ldrb r3, [r12, #6]
    0xE353_009F, // 1CC  cmp r3, #159
    0x1AFF_FFFC, // 1D0  bne 1C8
    0xE28C_CC01, // 1D4  add r12, r12, #0x100
    0xE3A0_3080, // 1D8  mov r3, #0x80
    0xE1CC_30B2, // 1DC  strh r3, [r12, #2]
    0xE580_1000, // 1E0  str r1, [r0]
    0xE12F_FF1E, // 1E4  bx lr
];
