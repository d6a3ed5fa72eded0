//! The 6502 against two public test suites.

use earwitness::cpu::mos6502::{Bus, Cpu, Registers, is_documented};

/// Address, value, and `r` or `w`.
type Access = (u16, u8, u8);

struct Recorder {
    ram: Vec<u8>,
    log: Vec<Access>,
}

impl Bus for Recorder {
    fn read(&mut self, address: u16) -> u8 {
        let value = self.ram[usize::from(address)];
        self.log.push((address, value, b'r'));
        value
    }

    fn write(&mut self, address: u16, value: u8) {
        self.ram[usize::from(address)] = value;
        self.log.push((address, value, b'w'));
    }
}

/// `bin_files/6502_functional_test.bin` of Klaus2m5/6502_65C02_functional_tests. It ends in a jump
/// to itself, whose address tells success from each failure.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn dormann_functional_test() {
    const SUCCESS: u16 = 0x3469;
    let ram = crate::read("6502/6502_functional_test.bin");
    let mut cpu = Cpu::new(Recorder { ram, log: Vec::new() });
    cpu.set_registers(Registers { pc: 0x0400, ..Registers::default() });
    let trap = (0..40_000_000).find_map(|_| {
        let pc = cpu.pc();
        cpu.bus_mut().log.clear();
        cpu.step().unwrap();
        (cpu.pc() == pc).then_some(pc)
    });
    assert_eq!(trap, Some(SUCCESS), "stopped at ${:04X}", cpu.pc());
}

/// The rest of a file of vectors. Its 16-bit fields are big-endian.
struct Vectors<'a>(&'a [u8]);

impl Vectors<'_> {
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let (bytes, rest) = self.0.split_first_chunk().expect("a whole vector");
        self.0 = rest;
        *bytes
    }

    /// A count, then that many records.
    fn list<const N: usize, T>(&mut self, parse: fn([u8; N]) -> T) -> Vec<T> {
        let [count] = self.bytes();
        (0..count).map(|_| parse(self.bytes())).collect()
    }

    fn state(&mut self) -> (Registers, Vec<(usize, u8)>) {
        let pc = u16::from_be_bytes(self.bytes());
        let [stack, a, x, y, flags] = self.bytes();
        let ram = self.list(|[high, low, value]| (u16::from_be_bytes([high, low]).into(), value));
        // Bits 5 and 4 exist only on the stack, where the bus log checks them.
        (Registers { pc, s: stack, a, x, y, p: flags & !0x30 }, ram)
    }

    fn accesses(&mut self) -> Vec<Access> {
        self.list(|[high, low, value, kind]| (u16::from_be_bytes([high, low]), value, kind))
    }
}

/// SingleStepTests/65x02, in the binary form of `6502/` in jepebe/ProcessorTestsBinaries.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn single_step_vectors_of_every_documented_opcode() {
    let mut cpu = Cpu::new(Recorder { ram: vec![0; 0x1_0000], log: Vec::new() });
    let mut cases = 0;
    for opcode in (0..=255).filter(|&opcode| is_documented(opcode)) {
        let file = crate::read(&format!("6502/vectors/{opcode:02x}.bin"));
        let mut vectors = Vectors(&file);
        while !vectors.0.is_empty() {
            let name: [u8; 10] = vectors.bytes();
            let name = name[..8].escape_ascii();
            let (registers, ram) = vectors.state();
            cpu.set_registers(registers);
            ram.iter().for_each(|&(at, value)| cpu.bus_mut().ram[at] = value);
            cpu.bus_mut().log.clear();

            assert_eq!(cpu.step(), Ok(opcode), "{name}");
            let (registers, ram) = vectors.state();
            assert_eq!(cpu.registers(), registers, "{name}");
            assert!(ram.iter().all(|&(at, value)| cpu.bus().ram[at] == value), "{name}");
            assert_eq!(cpu.bus().log, vectors.accesses(), "{name}");
            cases += 1;
        }
    }
    assert_eq!(cases, 151 * 10_000);
}
