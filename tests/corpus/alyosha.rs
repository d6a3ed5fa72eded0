//! alyosha-tas/gba-tests: its own cartridges that give a verdict, but for those in `unsafe/`.

use crate::cartridge;

const FRAMES: u64 = 5;
/// The verdict is drawn in mode 4 from line 76. Only "All tests passed" reaches left of x = 60.
const VERDICT: u32 = 0x0600_0000 + 76 * 240 + 56;

const FIFO_DMA: [&str; 5] =
    ["fifo_dma/fifo_2", "fifo_dma/fifo_3", "fifo_dma/fifo_4", "fifo_dma/fifo_5", "fifo_dma/fifo_6"];
/// It times a request that arrives in the cycle in which its channel finishes. A console's times
/// then differ from ours, by a mechanism that is not known.
const FAILING_FIFO_DMA: [&str; 1] = ["fifo_dma/fifo"];

const PASSING: [&str; 71] = [
    "DMA/DMA_Mode_Change",
    "DMA/DMA_ROM_Fixed",
    "DMA/DMA_pause_timing_ROM_to_IWRAM",
    "DMA/DMA_pause_timing_end_1",
    "DMA/DMA_pause_timing_end_2",
    "DMA/DMA_pause_timing_end_3",
    "DMA/DMA_pause_timing_end_4",
    "DMA/DMA_pause_timing_mid_1",
    "DMA/DMA_pause_timing_mid_2",
    "Interactions/Halt_DMA_IRQ",
    "Interactions/Halt_IRQ",
    "Interactions/Internal_Cycle_DMA_IRQ",
    "Interactions/Internal_Cycle_DMA_IRQ_7",
    "Interactions/Internal_Cycle_DMA_IRQ_Br_pre",
    "Interactions/Internal_Cycle_DMA_IRQ_Br_pre_tim",
    "Interactions/Internal_Cycle_DMA_IRQ_ST",
    "Interactions/Internal_Cycle_DMA_IRQ_ST_p3",
    "Interactions/Internal_Cycle_DMA_IRQ_br",
    "Interactions/Internal_Cycle_DMA_IRQ_br1_IWRAM",
    "Interactions/Internal_Cycle_DMA_IRQ_ldr_IWRAM",
    "Interactions/Internal_Cycle_DMA_IRQ_nop_IWRAM",
    "Interactions/Internal_Cycle_DMA_MUL_IRQ",
    "Interactions/Internal_Cycle_DMA_Mul",
    "Interactions/Internal_Cycle_DMA_TIM_Br_pre",
    "Serial/serial_time_start_bit",
    "irq/BL_1",
    "irq/BL_IRQ",
    "irq/BL_IRQ_2",
    "irq/BL_IRQ_3",
    "irq/BL_IRQ_R14",
    "irq/IE",
    "irq/IF",
    "irq/IF_Timer",
    "irq/IRQ_sub",
    "irq/IRQ_sub_2",
    "irq/IRQ_sub_2_slow",
    "irq/IRQ_sub_slow",
    "irq/halt_pc",
    "irq/halt_pc_2",
    "irq/halt_pc_3",
    "irq/halt_pc_4",
    "ppu/start_up",
    "ppu/start_up_vbl",
    "ppu/start_up_vbl_irq",
    "ppu/start_up_vbl_irq_halt",
    "prefetcher/bounday_test_1",
    "prefetcher/prefetcher_boundary_1",
    "prefetcher/prefetcher_boundary_2",
    "prefetcher/prefetcher_boundary_3",
    "prefetcher/prefetcher_boundary_4",
    "prefetcher/prefetcher_branch_thumb",
    "prefetcher/prefetcher_branch_thumb_2",
    "prefetcher/prefetcher_branch_thumb_3",
    "prefetcher/prefetcher_branch_thumb_4",
    "prefetcher/prefetcher_branch_thumb_5",
    "prefetcher/prefetcher_branch_thumb_6",
    "prefetcher/prefetcher_branch_thumb_arm",
    "prefetcher/prefetcher_branch_thumb_arm_4",
    "prefetcher/prefetcher_dma",
    "prefetcher/prefetcher_full_arm",
    "prefetcher/prefetcher_full_arm_2",
    "prefetcher/prefetcher_full_thumb",
    "thumb/Pop_no_regs",
    "thumb/Push_no_regs",
    "thumb/blx",
    "thumb/cpy",
    "timer/timer_disable",
    "timing/cpy_data_bios",
    "timing/dma_from_bios",
    "timing/prefetch_enable",
    "timing/prefetch_enable_2",
];

const FAILING: [&str; 26] = [
    // The serial port is not modelled.
    "Serial/serial_read_data",
    "Serial/serial_time",
    "Serial/serial_time_2",
    "Serial/serial_time_2M",
    "Serial/serial_time_2M_2",
    "Serial/serial_time_2M_3",
    "Serial/serial_time_3",
    "Serial/serial_time_start_bit_2",
    // Drawing is not modelled, so video memory never makes the CPU wait.
    "ppu/Sprite_Disable_Midline",
    "ppu/Sprite_Disable_on_VRAM_Access",
    "ppu/Sprite_Last_VRAM_Access",
    "ppu/Sprite_Last_VRAM_Access_Free",
    // The cores lack the glitch in the register banks after `LDM^`.
    "LDM/LDM_ALU",
    "LDM/LDM_ALU_IMM",
    "LDM/LDM_ALU_Store",
    "LDM/LDM_Bx",
    "LDM/LDM_LD",
    "LDM/LDM_MUL_UL_32",
    "LDM/LDM_MUL_UL_SL",
    "LDM/LDM_Swap",
    // These need the timers and their prescaler as the real BIOS leaves them.
    "timer/timer",
    "timer/timer_reset",
    "timing/dma_long",
    // The cause is not known.
    "Interactions/Halt_DMA_IRQ_Read_OAM",
    "prefetcher/prefetcher_branch_thumb_arm_3",
    "psr/psr",
];

fn passes(name: &str) -> bool {
    cartridge::run(&format!("alyosha/{name}.gba"), FRAMES).is_ok_and(|mut machine| {
        let margin = (0..8).flat_map(|y| (0..4).map(move |x| VERDICT + 240 * y + x));
        cartridge::read_bytes(&mut machine, margin).contains(&1)
    })
}

fn assert_verdicts(names: &[&str], expected: bool) {
    let surprises: Vec<_> = names.iter().filter(|name| passes(name) != expected).collect();
    assert!(surprises.is_empty(), "{surprises:?}");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn five_of_the_six_fifo_dma_cartridges_pass() {
    assert_verdicts(&FIFO_DMA, true);
    assert_verdicts(&FAILING_FIFO_DMA, false);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn only_the_known_cartridges_fail() {
    assert_verdicts(&PASSING, true);
    assert_verdicts(&FAILING, false);
}
