//! The part of the BIOS substitute that runs on the guest's CPU.
//!
//! These routines are ARM code so that they take their time as code does, and can be interrupted.
//! Approximate: their cycle counts are near those of the real BIOS, not equal to them.

pub const SWI_VECTOR: u32 = 0x008;
pub const SERVICE: u32 = 0x080;
pub const HALT: u32 = 0x084;
pub const VBLANK_INTR_WAIT: u32 = 0x090;
pub const INTR_WAIT: u32 = 0x098;
pub const FILL_HALFWORDS: u32 = 0x0CC;
pub const COPY_HALFWORDS: u32 = 0x0E4;
pub const FILL_WORDS: u32 = 0x0FC;
pub const COPY_WORDS: u32 = 0x110;
pub const FILL_BLOCKS: u32 = 0x124;
pub const COPY_BLOCKS: u32 = 0x158;
pub const SPEND: u32 = 0x170;

pub const CODE: &[u32] = &[
    // Exception vectors
    0x0000_0000,
    0x0000_0000,
    0xEA00_000B, // 008  b SWI
    0x0000_0000,
    0x0000_0000,
    0x0000_0000,
    0xEAFF_FFFF, // 018  b IRQ
    // IRQ. Calls the handler whose address the game keeps at 0x0300_7FFC.
    0xE92D_500F, // 01C  push {r0-r3, r12, lr}
    0xE3A0_0301, // 020  mov r0, #0x0400_0000
    0xE28F_E000, // 024  add lr, pc, #0
    0xE510_F004, // 028  ldr pc, [r0, #-4]
    0xE8BD_500F, // 02C  pop {r0-r3, r12, lr}
    0xE25E_F004, // 030  subs pc, lr, #4
    0x0000_0000,
    0xE55E_C002, // 038  what the real BIOS has fetched by now
    // SWI. Runs service r12 in System mode, with the caller's IRQ mask.
    0xE92D_5800, // 03C  push {r11, r12, lr}
    0xE55E_C002, // 040  ldrb r12, [lr, #-2]
    0xE14F_B000, // 044  mrs r11, spsr
    0xE92D_0800, // 048  stmfd sp!, {r11}
    0xE20B_B080, // 04C  and r11, r11, #0x80
    0xE38B_B01F, // 050  orr r11, r11, #0x1f
    0xE121_F00B, // 054  msr cpsr_c, r11
    0xE92D_4004, // 058  push {r2, lr}
    0xEB00_0007, // 05C  bl SERVICE
    0xE8BD_4004, // 060  pop {r2, lr}
    0xE321_F0D3, // 064  msr cpsr_c, #0xD3
    0xE8BD_0800, // 068  ldmfd sp!, {r11}
    0xE169_F00B, // 06C  msr spsr_fc, r11
    0xE8BD_5800, // 070  pop {r11, r12, lr}
    0xE1B0_F00E, // 074  movs pc, lr
    0x0000_0000,
    0xE3A0_2004, // 07C  what the real BIOS has fetched by now
    // SERVICE. Never executed: the machine steps in here.
    0xE12F_FF1E, // 080  bx lr
    // HALT. Writes HALTCNT.
    0xE3A0_C301, // 084  mov r12, #0x0400_0000
    0xE5CC_C301, // 088  strb r12, [r12, #0x301]
    0xE12F_FF1E, // 08C  bx lr
    // VBLANK_INTR_WAIT. Falls through.
    0xE3A0_0001, // 090  mov r0, #1
    0xE3A0_1001, // 094  mov r1, #1
    // INTR_WAIT. Halts until the game's handler sets a bit of r1 at 0x0300_7FF8.
    // If r0, old bits do not count.
    0xE3A0_C301, // 098  mov r12, #0x0400_0000
    0xE3A0_3001, // 09C  mov r3, #1
    0xE5CC_C208, // 0A0  strb r12, [r12, #0x208]
    0xE15C_20B8, // 0A4  ldrh r2, [r12, #-8]
    0xE1C2_B001, // 0A8  bic r11, r2, r1
    0xE14C_B0B8, // 0AC  strh r11, [r12, #-8]
    0xE5CC_3208, // 0B0  strb r3, [r12, #0x208]
    0xE350_0000, // 0B4  cmp r0, #0
    0x13A0_2000, // 0B8  movne r2, #0
    0xE012_0001, // 0BC  ands r0, r2, r1
    0x112F_FF1E, // 0C0  bxne lr
    0xE5CC_C301, // 0C4  strb r12, [r12, #0x301]
    0xEAFF_FFF4, // 0C8  b 0A0
    // FILL_HALFWORDS. The copying routines take r0 = source, r1 = destination, r11 = 0 and r12 = bytes.
    0xE1D0_30B0, // 0CC  ldrh r3, [r0]
    0xE15B_000C, // 0D0  cmp r11, r12
    0x212F_FF1E, // 0D4  bxhs lr
    0xE181_30BB, // 0D8  strh r3, [r1, r11]
    0xE28B_B002, // 0DC  add r11, r11, #2
    0xEAFF_FFFA, // 0E0  b 0D0
    // COPY_HALFWORDS
    0xE15B_000C, // 0E4  cmp r11, r12
    0x212F_FF1E, // 0E8  bxhs lr
    0xE190_30BB, // 0EC  ldrh r3, [r0, r11]
    0xE181_30BB, // 0F0  strh r3, [r1, r11]
    0xE28B_B002, // 0F4  add r11, r11, #2
    0xEAFF_FFF9, // 0F8  b COPY_HALFWORDS
    // FILL_WORDS
    0xE8B0_0008, // 0FC  ldmia r0!, {r3}
    0xE25C_C004, // 100  subs r12, r12, #4
    0x412F_FF1E, // 104  bxmi lr
    0xE8A1_0008, // 108  stmia r1!, {r3}
    0xEAFF_FFFB, // 10C  b 100
    // COPY_WORDS
    0xE25C_C004, // 110  subs r12, r12, #4
    0x412F_FF1E, // 114  bxmi lr
    0xE8B0_0008, // 118  ldmia r0!, {r3}
    0xE8A1_0008, // 11C  stmia r1!, {r3}
    0xEAFF_FFFA, // 120  b COPY_WORDS
    // FILL_BLOCKS. A block is eight words.
    0xE92D_43F0, // 124  push {r4-r9, lr}
    0xE590_2000, // 128  ldr r2, [r0]
    0xE1A0_3002, // 12C  mov r3, r2
    0xE1A0_4002, // 130  mov r4, r2
    0xE1A0_5002, // 134  mov r5, r2
    0xE1A0_6002, // 138  mov r6, r2
    0xE1A0_7002, // 13C  mov r7, r2
    0xE1A0_8002, // 140  mov r8, r2
    0xE1A0_9002, // 144  mov r9, r2
    0xE8A1_03FC, // 148  stmia r1!, {r2-r9}
    0xE25C_C020, // 14C  subs r12, r12, #32
    0xCAFF_FFFC, // 150  bgt 148
    0xE8BD_83F0, // 154  pop {r4-r9, pc}
    // COPY_BLOCKS
    0xE92D_43F0, // 158  push {r4-r9, lr}
    0xE8B0_03FC, // 15C  ldmia r0!, {r2-r9}
    0xE8A1_03FC, // 160  stmia r1!, {r2-r9}
    0xE25C_C020, // 164  subs r12, r12, #32
    0xCAFF_FFFB, // 168  bgt 15C
    0xE8BD_83F0, // 16C  pop {r4-r9, pc}
    // SPEND. Takes r12 cycles, for work that the machine has done at once.
    0xE25C_C004, // 170  subs r12, r12, #4
    0x8AFF_FFFD, // 174  bhi SPEND
    0xE12F_FF1E, // 178  bx lr
];
