//! The memory that the crate sees for the length of one instruction.

use crate::cpu::arm::timing::Pipeline;
use crate::cpu::arm::{Bus, Width};

/// Serves the opcode that the pipeline already holds, and passes data to the bus.
pub struct BusAdapter<'a, B> {
    pub bus: &'a mut B,
    pub pipeline: &'a mut Pipeline,
    pub opcode: u32,
    /// Bits by which each loaded word is rotated right.
    pub rotation: u32,
}

impl<B: Bus> armv4t_emu::Memory for BusAdapter<'_, B> {
    fn x16(&mut self, _: u32) -> u16 {
        self.opcode as u16
    }

    fn x32(&mut self, _: u32) -> u32 {
        self.opcode
    }

    fn r8(&mut self, addr: u32) -> u8 {
        self.pipeline.read(self.bus, addr, Width::Byte) as u8
    }

    fn r16(&mut self, addr: u32) -> u16 {
        self.pipeline.read(self.bus, addr, Width::Half) as u16
    }

    fn r32(&mut self, addr: u32) -> u32 {
        self.pipeline.read(self.bus, addr, Width::Word).rotate_right(self.rotation)
    }

    fn w8(&mut self, addr: u32, value: u8) {
        self.pipeline.write(self.bus, addr, Width::Byte, value.into());
    }

    fn w16(&mut self, addr: u32, value: u16) {
        self.pipeline.write(self.bus, addr, Width::Half, value.into());
    }

    fn w32(&mut self, addr: u32, value: u32) {
        self.pipeline.write(self.bus, addr, Width::Word, value);
    }
}
