//! A 6502 program or its data, in the forms in which such files leave an Apple II.

use crate::engine::File;
use crate::error::{Place, Result, bail};

/// All that the 6502 can address.
pub(super) const MAX_BYTES: usize = 0x1_0000;
/// A larger file is not read to see whether it has a header.
const MAX_FILE_BYTES: u64 = 1 << 20;
const DOS_HEADER_BYTES: usize = 4;
const APPLE_SINGLE: [u8; 4] = [0x00, 0x05, 0x16, 0x00];
const DATA_FORK: u32 = 1;
const PRODOS_INFO: u32 = 11;

/// Bytes to be loaded into memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    /// Where they belong, if the file says so.
    pub address: Option<u16>,
    /// The bytes, without any header.
    pub bytes: Vec<u8>,
}

impl Binary {
    /// Reads an AppleSingle file, a file with a CiderPress name such as `TONE#060300`, a DOS 3.3
    /// binary with its header, or else bare bytes. `load` is the address that the user gave, which
    /// takes the place of the file's own.
    pub fn of_file(file: &File, load: Option<u16>) -> Result<Self> {
        let name = file.path().display();
        if file.size() > MAX_FILE_BYTES {
            bail!("{name}: {} bytes do not fit in 64 KiB", file.size());
        }
        let bytes = &file.bytes()?[..];
        let labelled = if bytes.starts_with(&APPLE_SINGLE) {
            Some(apple_single(bytes).at(&name)?)
        } else {
            ciderpress_type(&file.name()).map(|types| (Some(types), bytes))
        };
        let own = match labelled {
            Some((types, bytes)) => {
                let address = types.and_then(|(kind, aux)| prodos_address(kind, aux));
                if let (Some((kind @ (0xFA | 0xFC), _)), None) = (types, load) {
                    let basic = if kind == 0xFA { "Integer BASIC" } else { "Applesoft" };
                    bail!(
                        Unsupported,
                        "{name}: this is an {basic} program, not machine code; start its disk with --boot and --rom FILE"
                    );
                }
                Self { address, bytes: bytes.to_vec() }
            }
            None => {
                dos_binary(bytes, load).unwrap_or(Self { address: None, bytes: bytes.to_vec() })
            }
        };
        Ok(Self { address: load.or(own.address), ..own })
    }

    /// Whether `file` says that it is an Apple II file, so that no `--load` is needed to open it.
    pub(super) fn is_labelled(file: &File) -> bool {
        file.size() <= MAX_FILE_BYTES
            && (file.head().starts_with(&APPLE_SINGLE)
                || ciderpress_type(&file.name()).is_some()
                || file.bytes().is_ok_and(|bytes| dos_binary(bytes, None).is_some()))
    }

    /// The file after a DOS 3.3 header of address and length, if `bytes` hold all of it.
    pub(super) fn after_dos_header(bytes: &[u8]) -> Option<Self> {
        let (header, rest) = bytes.split_first_chunk::<DOS_HEADER_BYTES>()?;
        let [address, length] = [0, 2].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
        Some(Self { address: Some(address), bytes: rest.get(..length.into())?.to_vec() })
    }
}

/// Where ProDOS loads a file of this type and auxiliary type, if it is machine code.
pub(super) fn prodos_address(file_type: u8, aux_type: u16) -> Option<u16> {
    match file_type {
        0x06 => Some(aux_type),
        0xFF => Some(0x2000),
        _ => None,
    }
}

/// The header has no signature, so its length must account for the whole file. Some tools copy whole
/// sectors. One bare file in 256 would pass for such a copy, so then the address must fit too.
fn dos_binary(bytes: &[u8], load: Option<u16>) -> Option<Binary> {
    let binary = Binary::after_dos_header(bytes).filter(|it| !it.bytes.is_empty())?;
    let (address, length) = (binary.address?, DOS_HEADER_BYTES + binary.bytes.len());
    let is_padded = bytes.len() == length.next_multiple_of(256)
        && load.map_or((0x0200..0xC000).contains(&address), |load| load == address);
    // Such a `--load` has already made room for the header.
    let is_skipped = load == address.checked_sub(DOS_HEADER_BYTES as u16) && load.is_some();
    let fits = usize::from(address) + binary.bytes.len() <= MAX_BYTES;
    ((bytes.len() == length || is_padded) && fits && !is_skipped).then_some(binary)
}

/// The type and auxiliary type in a name such as `TONE#060300`, which may have an extension too.
fn ciderpress_type(name: &str) -> Option<(u8, u16)> {
    let digits = name.rsplit_once('#')?.1.split('.').next()?;
    let [file_type, high, low] = hex::decode(digits).ok()?.try_into().ok()?;
    Some((file_type, u16::from_be_bytes([high, low])))
}

/// A ProDOS type and auxiliary type, if they are known, and the contents.
type Typed<'a> = (Option<(u8, u16)>, &'a [u8]);

/// At offset 24 is a count of entries, each with its kind, offset and length. All is big-endian.
fn apple_single(file: &[u8]) -> Result<Typed<'_>> {
    let Some((&count, entries)) = file.get(24..).and_then(<[u8]>::split_first_chunk) else {
        bail!("the AppleSingle header is cut short")
    };
    let entry = |kind: u32| {
        let mut entries = entries.chunks_exact(12).take(u16::from_be_bytes(count).into());
        let entry = entries.find(|entry| entry[..4] == kind.to_be_bytes())?;
        let [offset, length] =
            [1, 2].map(|word| u32::from_be_bytes(entry.as_chunks().0[word]) as usize);
        Some(file.get(offset..).and_then(|rest| rest.get(..length)))
    };
    let types = match entry(PRODOS_INFO) {
        None => None,
        Some(Some(&[_, _, _, file_type, _, _, high, low, ..])) => {
            Some((file_type, u16::from_be_bytes([high, low])))
        }
        Some(_) => bail!("the AppleSingle file's ProDOS entry is cut short"),
    };
    match entry(DATA_FORK) {
        Some(Some(bytes)) => Ok((types, bytes)),
        Some(None) => bail!("the AppleSingle file's data is cut short"),
        None => bail!("the AppleSingle file has no data"),
    }
}
