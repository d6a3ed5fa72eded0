//! The original player: how it is recognised, and how it is called.

use sha2::{Digest, Sha256};

use super::song::{RAM_END, Song};
use crate::apple2::RoutineCall;

const BYTES: usize = 194;
/// It begins with an immediate LDA, and a STA to the zero page.
const OPCODES: [u8; 2] = [0xA9, 0x85];
/// The offsets of the operands that hold its own addresses. The first leads to `FIRST_TARGET`.
const ADDRESSES: [usize; 7] = [0x3A, 0x3D, 0x48, 0x4B, 0x4E, 0x59, 0xAC];
const FIRST_TARGET: u16 = 0x2D;
/// The offsets of the bytes that it changes as it plays.
const VARIABLES: [usize; 4] = [0x7C, 0x83, 0xB4, 0xBB];
/// The hash of the player as it would be at address 0, with its variables at 0.
const SHA256: &str = "22e6cc9814d06015900396d4ae771099a99f87455995ba65f1fa1a24c75f5a83";
/// The zero-page pointer to the song.
const SONG_POINTER: u16 = 0x1E;
/// Where songs are usually loaded.
const USUAL_SONG_ADDRESS: u16 = 0x2000;
/// Below this lie the zero page and the stack.
const FREE_RAM: usize = 0x0200;

#[derive(Clone)]
pub struct Player {
    /// The address for which it was assembled.
    pub address: u16,
    code: [u8; BYTES],
}

impl Player {
    /// Finds the player anywhere in `bytes`, assembled for any address in main RAM.
    pub fn find(bytes: &[u8]) -> Option<Self> {
        bytes.array_windows::<BYTES>().filter(|it| [it[0], it[2]] == OPCODES).find_map(|&code| {
            let word = |at: usize| u16::from_le_bytes([code[at], code[at + 1]]);
            let address = word(ADDRESSES[0]).wrapping_sub(FIRST_TARGET);
            // Other code seldom has two equal operands there, which saves hashing it.
            if word(ADDRESSES[0]) != word(ADDRESSES[3])
                || !(FREE_RAM..=RAM_END - BYTES).contains(&address.into())
            {
                return None;
            }
            let mut plain = code;
            for at in ADDRESSES {
                plain[at..at + 2].copy_from_slice(&word(at).wrapping_sub(address).to_le_bytes());
            }
            VARIABLES.into_iter().for_each(|at| plain[at] = 0);
            (hex::encode(Sha256::digest(plain)) == SHA256).then_some(Self { address, code })
        })
    }

    /// Whether a file of this size holds little more than the player.
    pub fn fills(file_bytes: usize) -> bool {
        file_bytes <= 0x100
    }

    /// Whether a player at `address` lies within one page. Across two, some of its branches take a
    /// cycle more, and its ticks are uneven.
    pub fn is_within_page(address: u16) -> bool {
        usize::from(address & 0xFF) + BYTES < 0x100
    }

    /// Where a song of `length` bytes goes: at its `own` address, if it fits there beside the player.
    pub fn song_address(&self, own: Option<u16>, length: usize) -> u16 {
        let player = usize::from(self.address);
        let fits = |&address: &u16| {
            let (start, end) = (usize::from(address), usize::from(address) + length);
            start >= FREE_RAM && end <= RAM_END && (end <= player || start >= player + BYTES)
        };
        let after_player = (player + BYTES).next_multiple_of(0x100) as u16;
        let mut places = own.into_iter().chain([USUAL_SONG_ADDRESS, after_player, FREE_RAM as u16]);
        // Where nothing fits, the song's own check reports it.
        places.find(fits).unwrap_or(after_player)
    }

    pub fn call(&self, song: &Song) -> RoutineCall {
        RoutineCall::new(self.address)
            .with_load(song.address, song.commands.as_flattened())
            .with_load(self.address, self.code)
            .with_load(SONG_POINTER, song.address.to_le_bytes())
    }
}
