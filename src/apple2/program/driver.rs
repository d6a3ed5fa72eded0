//! Recognises programs and disks, and finds their items.

use super::game::{BOOTED_DISK, Choices, PROGRAM, Programs, Start};
use super::launch::{Block, Launch};
use super::options::{MachineOptions, ProgramOptions};
use crate::apple2::disk::{CatalogEntry, DiskImage, Surface};
use crate::apple2::{Apple2, Apple2Options, Binary};
use crate::engine::{Driver, File, FromPowerOn, Game, Options, Platform, Scenario, Setup};
use crate::error::{Error, ErrorKind, Place, Result, bail};
use crate::trace::Header;

/// The file that holds ProDOS itself, which is no program to be run alone.
const PRODOS: &str = "PRODOS";

/// Opens 6502 programs, the binary files on a disk, and with [`FromPowerOn`] any 5.25-inch disk.
pub struct AnyProgram;

impl Driver for AnyProgram {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn accepts(&self) -> &'static str {
        "an Apple II disk or binary file, or any 6502 program with --load"
    }

    fn advice(&self, file: &File) -> Option<String> {
        let advice = "this is an Apple II binary, but it holds no sound driver that we know, and another file does not say where it belongs; give --load for each such file";
        Binary::is_labelled(file).then(|| advice.to_owned())
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let choices = Choices {
            program: setup.options(),
            machine: setup.options(),
            clock: setup.options::<Apple2Options>().clock(),
            scenario: setup.get().cloned(),
        };
        let is_boot = setup.get::<FromPowerOn>().is_some();
        let game = open(files, choices, is_boot)?;
        match game {
            Some(_) if is_boot => setup
                .allow_only::<(FromPowerOn, MachineOptions, Apple2Options, Scenario)>(
                    "a booted disk",
                )?,
            Some(_) => setup
                .allow_only::<(ProgramOptions, MachineOptions, Apple2Options, Scenario)>(
                    "a 6502 program",
                )?,
            None => {}
        }
        Ok(game)
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        let Some(driver @ (PROGRAM | BOOTED_DISK)) = header.driver.as_deref() else {
            return Ok(None);
        };
        let Some(mut found) = File::find_all(files, &header.inputs) else { return Ok(None) };
        let choices = Choices {
            program: ProgramOptions::recorded(&header.options)?,
            machine: MachineOptions::recorded(&header.options, &mut found)?,
            clock: Apple2::exact_clock_of(header)?,
            scenario: Scenario::from_options(&header.options)?,
        };
        open(&found, choices, driver == BOOTED_DISK)
    }
}

fn open(files: &[File], mut choices: Choices, is_boot: bool) -> Result<Option<Box<dyn Game>>> {
    let (mut disks, mut loose) = (Vec::new(), Vec::new());
    for file in files {
        match DiskImage::open(file)? {
            Some(disk) => disks.push((file, disk)),
            None => loose.push(file),
        }
    }
    let is_asked = choices.program.first_given().is_some();
    let only_id = if choices.scenario.is_some() { Scenario::ID } else { "0" }.to_owned();
    let items = match disks.first() {
        None if is_boot => return Ok(None),
        Some((file, disk)) if is_boot => vec![(only_id, Ok(boot(file, disk, &loose)?))],
        _ if !is_asked && !loose.iter().all(|file| Binary::is_labelled(file)) => return Ok(None),
        None => {
            let launch = Launch::new(loaded(&loose, &choices.program)?, &choices.program)?;
            // A header gives every address, so that a port need not know the files' formats.
            choices.program.load =
                launch.blocks[..loose.len()].iter().map(|it| it.address).collect();
            choices.program.entry = Some(launch.registers.pc);
            vec![(only_id, Ok(Start::Call(launch)))]
        }
        Some((file, disk)) => {
            let mut catalog = disk.binaries().at(file.path().display())?;
            catalog.retain(|it| {
                it.name != PRODOS && !matches!(it.binary, Ok(Binary { address: None, .. }))
            });
            if catalog.is_empty() && !is_asked {
                return Ok(None);
            }
            of_catalog(file, catalog, &loose, &choices.program)?
        }
    };
    let surface = |(file, disk): &(&File, DiskImage)| {
        disk.surface().cloned().ok_or_else(|| not_a_floppy(file))
    };
    // The files of a larger volume run with no drive.
    let surfaces: Vec<Surface> = match &disks[..] {
        [(_, disk)] if disk.surface().is_none() => Vec::new(),
        _ => disks.iter().map(surface).collect::<Result<_>>()?,
    };
    Ok(Some(Box::new(Programs::new(files, items, surfaces, choices)?)))
}

fn not_a_floppy(file: &File) -> Error {
    let cause = "this is no 5.25-inch disk, so it cannot go into the drive";
    Error::of_kind(ErrorKind::Unsupported, cause).at(file.path().display())
}

fn boot(file: &File, disk: &DiskImage, others: &[&File]) -> Result<Start> {
    if let Some(other) = others.first() {
        return Err(not_a_floppy(other));
    }
    let (name, sectors) =
        (file.path().display(), disk.sectors().ok_or_else(|| not_a_floppy(file))?);
    if sectors.unreadable.contains(&(0, 0)) {
        bail!(
            Unsupported,
            "{name}: track 0 has no boot sector in the 16-sector format; a 13-sector disk cannot be booted"
        );
    }
    if sectors.bytes[1..256].iter().all(|&byte| byte == 0) {
        bail!("{name}: the boot sector is empty, so this disk does not boot");
    }
    let prodos = disk.binaries().unwrap_or_default().into_iter().find(|it| it.name == PRODOS);
    Ok(Start::Boot(prodos.and_then(|it| it.binary.ok())))
}

/// Reads files, and finds the address of each. With an entry and no `--load`, a first file that has
/// no address is a memory dump.
fn loaded(files: &[&File], options: &ProgramOptions) -> Result<Vec<Block>> {
    let (mut loads, has_one_each) =
        (options.load.iter().copied(), options.load.len() == files.len());
    let mut dump = (options.load.is_empty() && options.entry.is_some()).then_some(0);
    let mut blocks = Vec::new();
    for file in files {
        let name = file.path().display().to_string();
        let Binary { address, bytes } =
            Binary::of_file(file, has_one_each.then(|| loads.next()).flatten())?;
        let Some(address) = address.or_else(|| loads.next()).or(dump.take()) else {
            bail!(
                Usage,
                "{name}: the file does not say where it belongs; give --load once for each such file"
            )
        };
        blocks.push(Block { name, address, bytes });
    }
    if loads.next().is_some() {
        bail!(
            Usage,
            "give --load once for each file, or once for each file that has no address of its own"
        );
    }
    Ok(blocks)
}

/// An item for each binary file on a disk. The `loose` files are loaded with each.
fn of_catalog(
    disk: &File,
    catalog: Vec<CatalogEntry>,
    loose: &[&File],
    options: &ProgramOptions,
) -> Result<Vec<(String, Result<Start>)>> {
    if catalog.is_empty() {
        bail!(
            "{}: the disk has no binary file in a DOS 3.3 or ProDOS catalog; --boot starts it",
            disk.path().display()
        );
    }
    // An address beyond those of the loose files is for the disk's own.
    let (own, others) = options.load.split_at(usize::from(options.load.len() > loose.len()));
    let others =
        loaded(loose, &ProgramOptions { load: others.to_vec(), ..ProgramOptions::default() })?;
    let item = |CatalogEntry { name, binary }| {
        let place = format!("{}: {name}", disk.path().display());
        let launch = binary.at(&place).and_then(|binary: Binary| {
            let address = own.first().copied().or(binary.address).unwrap_or(0);
            let first = Block { name: place, address, bytes: binary.bytes };
            Launch::new([vec![first], others.clone()].concat(), options)
        });
        (name, launch.map(Start::Call))
    };
    Ok(catalog.into_iter().map(item).collect())
}
