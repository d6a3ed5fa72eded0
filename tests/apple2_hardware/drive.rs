//! The Disk II, and our boot ROM.

use earwitness::apple2::disk::DiskImage;
use earwitness::apple2::{Machine, Stop};
use earwitness::engine::File;

use crate::disk::patterned;
use crate::disks::{DOS_SECTORS, nib, sector, two_mg, woz};
use crate::support::{begin, call};

const LDA: u8 = 0xAD;
const TO_MONITOR: [u8; 3] = [0x4C, 0x69, 0xFF];

fn with_disks(files: &[&[u8]]) -> Machine {
    let surface =
        |file| DiskImage::open(&File::new("a", file)).unwrap().unwrap().surface().unwrap().clone();
    let mut machine = Machine::new();
    machine.connect_drives(files.iter().copied().map(surface).collect());
    machine
}

/// The patterned disk, with a boot sector that asks for `count` sectors and then ends.
fn bootable(count: u8) -> Vec<u8> {
    let mut image = patterned();
    image[..4].copy_from_slice(&[&[count], &TO_MONITOR[..]].concat());
    image
}

fn boot(machine: &mut Machine) {
    machine.begin_reset();
    assert_eq!(machine.run(machine.now() + 8_000_000), Ok(Stop::Returned));
}

fn page(machine: &Machine, page: usize) -> Vec<u8> {
    (0..256).map(|at| machine.peek((256 * page + at) as u16)).collect()
}

fn touch(machine: &mut Machine, switches: &[u8]) {
    call(machine, &switches.iter().flat_map(|&low| [LDA, low, 0xC0]).collect::<Vec<_>>());
}

/// Has the boot ROM read physical sector 5 of `track` to $4000. `None` if it is not found.
fn read_sector(machine: &mut Machine, track: u8) -> Option<Vec<u8>> {
    begin(machine, &[0, 0x60]);
    for (address, bytes) in [(0x26, &[0, 0x40][..]), (0x3D, &[5]), (0x41, &[track])] {
        machine.load(address, bytes);
    }
    machine.begin_call(0xC65C);
    (machine.run(machine.now() + 500_000) == Ok(Stop::Returned)).then(|| page(machine, 0x40))
}

#[test]
fn every_format_boots_and_loads_the_sectors_that_it_asks_for() {
    let mut image = bootable(16);
    for file in [image.clone(), nib(&image), woz(1, &image, 35), woz(2, &image, 35)] {
        let mut machine = with_disks(&[&file]);
        boot(&mut machine);
        for (physical, logical) in DOS_SECTORS.into_iter().enumerate() {
            assert_eq!(page(&machine, 8 + physical), sector(&mut image, 0, logical));
        }
        let registers = machine.registers();
        assert_eq!((registers.a, registers.x, registers.y, registers.p & 1), (16, 0x60, 0, 1));
        assert_eq!([0x26, 0x27, 0x2B, 0x3D].map(|at| machine.peek(at)), [0, 0x18, 0x60, 16]);
        // Loaders go on using the table of disk bytes.
        assert_eq!([0x96, 0x97, 0xFF].map(|byte| machine.peek(0x02D6 + byte)), [0, 1, 63]);
    }
}

#[test]
fn the_head_moves_by_quarter_tracks_and_a_boot_brings_it_back() {
    let mut image = bootable(1);
    let mut machine = with_disks(&[&image]);
    boot(&mut machine);
    // Each step turns the next phase on, and then the last one off.
    touch(&mut machine, &[0xE3, 0xE0]);
    assert_eq!(read_sector(&mut machine, 0), None);
    touch(&mut machine, &[0xE5]);
    assert_eq!(read_sector(&mut machine, 1).unwrap(), sector(&mut image, 1, 5));
    touch(&mut machine, &[0xE2, 0xE7, 0xE4, 0xE1, 0xE6]);
    assert_eq!(read_sector(&mut machine, 2).unwrap(), sector(&mut image, 2, 5));
    boot(&mut machine);
    assert_eq!(read_sector(&mut machine, 0).unwrap(), sector(&mut image, 0, 5));
}

#[test]
fn a_disk_can_be_changed_or_put_into_drive_2_and_the_motor_runs_on_for_a_second() {
    let mut machine = with_disks(&[&bootable(1), &vec![0x33; 143_360]]);
    machine.change_disk(2_000_000, 1, 1);
    machine.change_disk(4_000_000, 0, 1);
    boot(&mut machine);
    touch(&mut machine, &[0xEB]);
    assert_eq!(read_sector(&mut machine, 0), None);
    machine.idle(2_000_000);
    assert_eq!(read_sector(&mut machine, 0).unwrap(), [0x33; 256]);
    machine.idle(4_000_000);
    assert_eq!(read_sector(&mut machine, 0), None);
    touch(&mut machine, &[0xEA, 0xE8]);
    assert_eq!(read_sector(&mut machine, 0).unwrap(), [0x33; 256]);
    machine.idle(machine.now() + 1_000_000);
    assert_eq!(read_sector(&mut machine, 0), None);
}

#[test]
fn what_is_written_can_be_read_back_unless_the_disk_is_locked() {
    // Senses the protection into $00, writes a byte every 32 cycles, and returns to reading.
    let mut write = b"\xAD\xED\xC0\xAD\xEE\xC0\x85\x00\x8D\xEF\xC0".to_vec();
    for byte in [0, 0, 0, 0xFF, 0xD5, 0xB7, 0xE9, 0xFF, 0xFF] {
        write.extend([&[0xA9, byte, 0x8D, 0xED, 0xC0, LDA, 0xEC, 0xC0][..], &[0xEA; 11]].concat());
    }
    write.extend([LDA, 0xEE, 0xC0]);
    // Reads until D5 B7, and stores the next byte in $01.
    let next = b"\xAD\xEC\xC0\x10\xFB";
    let seek =
        [next, &b"\xC9\xD5\xD0\xF7"[..], next, b"\xC9\xB7\xD0\xEE", next, b"\x85\x01"].concat();
    for is_locked in [false, true] {
        let mut file = two_mg(0, &bootable(1));
        file[19] = u8::from(is_locked) << 7;
        let mut machine = with_disks(&[&file]);
        boot(&mut machine);
        let mut before = machine.clone();
        call(&mut machine, &write);
        assert_eq!(machine.peek(0) >> 7, u8::from(is_locked));
        for (machine, is_written) in [(&mut machine, !is_locked), (&mut before, false)] {
            begin(machine, &seek);
            let is_found = machine.run(machine.now() + 500_000) == Ok(Stop::Returned);
            assert_eq!((is_found, machine.peek(1) == 0xE9), (is_written, is_written));
        }
    }
}
