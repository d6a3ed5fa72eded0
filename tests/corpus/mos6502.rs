//! The 6502 and the 65C02 against two public test suites.

use earwitness::cpu::mos6502::{Bus, Cpu, Model, Registers};
use serde_json::Value;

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

/// Runs a program from `bin_files/` of Klaus2m5/6502_65C02_functional_tests. It ends in a jump to
/// itself, whose address tells success from each failure.
fn dormann_trap(model: Model, name: &str) -> Option<u16> {
    let mut cpu = Cpu::of_model(model, Recorder { ram: crate::read(name), log: Vec::new() });
    cpu.set_registers(Registers { pc: 0x0400, ..Registers::default() });
    (0..40_000_000).find_map(|_| {
        let pc = cpu.pc();
        cpu.bus_mut().log.clear();
        if let Err(refused) = cpu.step() {
            // The 65C02's test runs every NOP, and we refuse this one, which has three bytes.
            assert_eq!(refused.opcode, 0x5C);
            cpu.set_registers(Registers { pc: pc + 3, ..cpu.registers() });
        }
        (cpu.pc() == pc).then_some(pc)
    })
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn dormann_functional_tests() {
    for model in [Model::Nmos, Model::Cmos] {
        assert_eq!(dormann_trap(model, "6502/6502_functional_test.bin"), Some(0x3469));
    }
    assert_eq!(dormann_trap(Model::Cmos, "6502/65C02_extended_opcodes_test.bin"), Some(0x24F1));
}

/// The registers, and the bytes of memory that matter.
type State = (Registers, Vec<(usize, u8)>);

/// Executes one instruction from `before`, checks that it leads to `after`, and returns its cycles.
fn step(cpu: &mut Cpu<Recorder>, before: &State, after: &State) -> Vec<Access> {
    // Bits 5 and 4 exist only on the stack, where the bus log checks them.
    let stored = |registers: Registers| Registers { p: registers.p & !0x30, ..registers };
    cpu.set_registers(stored(before.0));
    before.1.iter().for_each(|&(at, value)| cpu.bus_mut().ram[at] = value);
    cpu.step().unwrap();
    assert_eq!(cpu.registers(), stored(after.0), "{before:02X?}");
    assert!(after.1.iter().all(|&(at, value)| cpu.bus().ram[at] == value), "{before:02X?}");
    std::mem::take(&mut cpu.bus_mut().log)
}

fn recorded_cpu(model: Model) -> Cpu<Recorder> {
    Cpu::of_model(model, Recorder { ram: vec![0; 0x1_0000], log: Vec::new() })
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

    fn state(&mut self) -> State {
        let pc = u16::from_be_bytes(self.bytes());
        let [stack, a, x, y, flags] = self.bytes();
        let ram = self.list(|[high, low, value]| (u16::from_be_bytes([high, low]).into(), value));
        (Registers { pc, s: stack, a, x, y, p: flags }, ram)
    }

    fn accesses(&mut self) -> Vec<Access> {
        self.list(|[high, low, value, kind]| (u16::from_be_bytes([high, low]), value, kind))
    }
}

/// Whether a vector is of a decimal SBC with a digit above 9. For those, the 2022 edition gives
/// the 65C02 the 6502's result. The later edition has its own.
fn subtracts_bad_digits(opcode: u8, before: Registers, cycles: &[Access]) -> bool {
    let is_decimal_sbc = (opcode & 0xE3 == 0xE1 || opcode == 0xF2) && before.p & 8 != 0;
    let has_bad_digit = |byte: u8| byte & 15 > 9 || byte >> 4 > 9;
    is_decimal_sbc && (has_bad_digit(before.a) || has_bad_digit(cycles[cycles.len() - 2].1))
}

/// Runs the 2022 edition of SingleStepTests/65x02, in the binary form that
/// jepebe/ProcessorTestsBinaries has. `check` gets the opcode, our cycles and the vector's.
fn single_steps(model: Model, folder: &str, check: fn(u8, &[Access], &[Access]) -> bool) -> usize {
    let (mut cpu, mut cases) = (recorded_cpu(model), 0);
    for opcode in (0..=255).filter(|&opcode| model.executes(opcode)) {
        let file = crate::read(&format!("6502/{folder}/{opcode:02x}.bin"));
        let mut vectors = Vectors(&file);
        while !vectors.0.is_empty() {
            let _name: [u8; 10] = vectors.bytes();
            let (before, after, theirs) = (vectors.state(), vectors.state(), vectors.accesses());
            if model == Model::Cmos && subtracts_bad_digits(opcode, before.0, &theirs) {
                continue;
            }
            let ours = step(&mut cpu, &before, &after);
            assert!(check(opcode, &ours, &theirs), "{before:02X?}: {ours:02X?}, {theirs:02X?}");
            cases += 1;
        }
    }
    cases
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn single_step_vectors_of_the_6502() {
    let cases = single_steps(Model::Nmos, "vectors", |opcode, ours, theirs| match opcode {
        // This edition leaves out the last cycle of `NOP abs`, which reads the operand, and that of
        // `NOP abs,X` across a page.
        0x0C => ours.len() == 4 && ours[..3] == *theirs,
        0x1C | 0x3C | 0x5C | 0x7C | 0xDC | 0xFC => ours[..4] == *theirs,
        _ => ours == theirs,
    });
    assert_eq!(cases, 237 * 10_000);
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn single_step_vectors_of_the_65c02() {
    let cases = single_steps(Model::Cmos, "wdc65c02", |opcode, ours, theirs| match opcode {
        // The later edition corrects the cycles of BBR and BBS, and the address of the last cycle
        // of a decimal SBC #. The next test checks those.
        _ if opcode & 15 == 15 => true,
        0xE9 => ours.len() == theirs.len() && ours[..2] == theirs[..2],
        _ => ours == theirs,
    });
    assert_eq!(255 * 10_000 - cases, 58_179, "the vectors that were left out");
}

/// The sample of the later edition that rprouse/6502Emu has in `OpcodeData/W65C02S`.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn later_single_step_vectors_of_the_65c02() {
    let number = |value: &Value| value.as_u64().unwrap();
    let state = |state: &Value| -> State {
        let [stack, a, x, y, flags] =
            ["S", "A", "X", "Y", "P"].map(|name| number(&state[name]) as u8);
        let cell = |cell: &Value| (number(&cell[0]) as usize, number(&cell[1]) as u8);
        let ram = state["RAM"].as_array().unwrap().iter().map(cell).collect();
        (Registers { pc: number(&state["PC"]) as u16, s: stack, a, x, y, p: flags }, ram)
    };
    let access = |it: &Value| {
        (number(&it[0]) as u16, number(&it[1]) as u8, it[2].as_str().unwrap().as_bytes()[0])
    };
    let mut cpu = recorded_cpu(Model::Cmos);
    // It leaves out the undocumented NOPs, and WDC's WAI and STP.
    let is_nop = |opcode: u8| {
        opcode & 7 == 3
            || opcode & 0x1F == 2 && opcode != 0xA2
            || [0x44, 0x54, 0x5C, 0xD4, 0xDC, 0xF4, 0xFC].contains(&opcode)
    };
    for opcode in (0..=255).filter(|&opcode| !is_nop(opcode)) {
        let file = crate::read(&format!("6502/W65C02S/{opcode:02x}.json"));
        let cases: Vec<Value> = serde_json::from_slice(&file).unwrap();
        assert!(!cases.is_empty());
        for case in cases {
            let theirs: Vec<_> = case["Cycles"].as_array().unwrap().iter().map(access).collect();
            let ours = step(&mut cpu, &state(&case["Initial"]), &state(&case["Final"]));
            assert_eq!(ours, theirs, "{}", case["Name"]);
        }
    }
}
