//! Random MP2K songs and scenarios, with every command and voice type and a taste for edges.
//!
//! They stay clear only of what makes an original run wild, which `docs/mp2k.md` lists.

use std::fmt::Write;
use std::ops::RangeInclusive;

const ADDRESS: u32 = 0x09F0_0000;
const HEADER_BYTES: usize = 0x18;
const VOICES: u8 = 40;

/// SplitMix64. Our own, so that a seed gives the same songs with every version of every crate.
pub struct Random(pub u64);

impl Random {
    pub fn among(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        range.start() + ((mixed ^ mixed >> 31) % u64::from(range.end() - range.start() + 1)) as u32
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.among(1..=count) == 1
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.among(0..=choices.len() as u32 - 1) as usize]
    }

    /// Up to `most`, and often at an end of that range.
    fn byte(&mut self, most: u8) -> u8 {
        if self.one_in(4) {
            self.pick(&[0, 1, most - 1, most])
        } else {
            self.among(0..=most.into()) as u8
        }
    }

    /// Usually from `usual`.
    fn mostly(&mut self, usual: RangeInclusive<u32>, most: u8) -> u8 {
        if self.one_in(6) { self.byte(most) } else { self.among(usual) as u8 }
    }
}

/// The mixers that run wild on some voices which the others play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mixer {
    /// The HQ mixer 4.0 needs valid DPCM under every compressed voice.
    Hq4,
    /// The HQ mixer 2.1 cannot loop DPCM.
    Hq2,
    /// These builds of it hang on a reverse or compressed voice that has no fixed rate.
    Hq2WithoutDpcm,
    Other,
}

struct Builder {
    random: Random,
    bytes: Vec<u8>,
    has_pokemon_extras: bool,
    mixer: Mixer,
    voices: Vec<[u8; 12]>,
    patterns: Vec<u32>,
}

/// A song bank of `songs` songs on `players` players.
pub fn bank(
    seed: u64,
    songs: u32,
    players: u32,
    has_pokemon_extras: bool,
    mixer: Mixer,
) -> Vec<u8> {
    let bytes = vec![0; HEADER_BYTES];
    let mut builder = Builder {
        random: Random(seed),
        bytes,
        has_pokemon_extras,
        mixer,
        voices: Vec::new(),
        patterns: Vec::new(),
    };
    let voices = builder.voice_bank();
    for _ in 0..6 {
        let pattern = [builder.commands(5, builder.here()), vec![0xB4]].concat();
        let address = builder.put(&pattern);
        builder.patterns.push(address);
    }
    let mut table = Vec::new();
    for _ in 0..songs {
        let player =
            if builder.random.one_in(2) { 0 } else { builder.random.among(0..=players - 1) };
        table.extend([builder.song(voices), player | player << 16]);
    }
    let table = builder.put_words(&table);
    let name = builder.put(b"random\0");
    let names = builder.put_words(&vec![name; songs as usize]);
    let header =
        [b"EWSONGS1", [ADDRESS, songs, table, names].map(u32::to_le_bytes).as_flattened()].concat();
    builder.bytes[..HEADER_BYTES].copy_from_slice(&header);
    builder.bytes
}

impl Builder {
    /// Where the next `put` goes.
    fn here(&self) -> u32 {
        ADDRESS + self.bytes.len().next_multiple_of(4) as u32
    }

    fn put(&mut self, bytes: &[u8]) -> u32 {
        let address = self.here();
        self.bytes.resize((address - ADDRESS) as usize, 0);
        self.bytes.extend(bytes);
        address
    }

    fn put_words(&mut self, words: &[u32]) -> u32 {
        self.put(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())
    }

    /// What follows a wave is other data, which interpolation and overshoot then read.
    fn wave(&mut self, length: u32, is_compressed: bool) -> u32 {
        if is_compressed && self.mixer == Mixer::Hq4 {
            // A reverse voice ends by reading open bus for up to 23 blocks before its wave. If two
            // such spans overlapped, one address would give two values in a frame.
            self.put(&[0; 23 * 33]);
        }
        let random = &mut self.random;
        let flags = random.pick(&[0, 0x4000, 0x4000, 0x8000]);
        let flags = if is_compressed && self.mixer == Mixer::Hq2 { 0 } else { flags };
        let loop_start = if random.one_in(8) { length } else { random.among(0..=length) };
        let rate = random.pick(&[1, 2_000, 8_363, 13_379, 21_024, 44_100]) << 10;
        let address =
            self.put_words(&[u32::from(is_compressed) | flags << 16, rate, loop_start, length]);
        // Runs of equal samples matter to Golden Sun's mixer; a wave of no length is its synthesiser.
        let mut sample = self.random.byte(255);
        for index in 0..if length == 0 { 8 } else { length } {
            if (length, index) == (0, 1) {
                sample = self.random.pick(&[0, 1, 2]);
            } else if length == 0 || self.random.one_in(2) {
                sample = self.random.byte(255);
            }
            let is_one_nibble = is_compressed && self.mixer == Mixer::Hq4 && index % 33 == 1;
            self.bytes.push(if is_one_nibble { sample & 0x0F } else { sample });
        }
        address
    }

    fn voice(&mut self) -> [u8; 12] {
        let psg = self.random.pick(&[0, 0, 0, 0, 1, 2, 3, 4]);
        let mut kind = psg | self.random.pick(&[0, 0, 0, 8]);
        let wave = match psg {
            0 => {
                kind |= self.random.pick(&[0, 0, 0, 0, 0, 0x10, 0x20, 0x30]);
                let mut is_compressed = kind & 0x30 != 0 && self.random.one_in(2);
                match self.mixer {
                    // It goes by the wave, so a plain voice can play DPCM.
                    Mixer::Hq4 => is_compressed |= kind & 0x20 != 0 || self.random.one_in(8),
                    Mixer::Hq2WithoutDpcm if kind & 8 == 0 => kind = 0,
                    _ => {}
                }
                // The HQ mixer runs wild if such a voice's offset, at most 30, passes its end.
                let must_be_long = self.mixer != Mixer::Other && kind & 0x18 != 0;
                let shortest =
                    if is_compressed || must_be_long { 32 } else { u32::from(kind & 8 != 0) };
                let longest = self.random.pick(&[0, 4, 60, 60, 700, 2_000]);
                let length = self.random.among(shortest..=shortest + longest);
                self.wave(length, is_compressed)
            }
            3 => {
                let words = [0; 4].map(|_| self.random.among(0..=u32::MAX - 1));
                self.put_words(&words)
            }
            _ => self.random.among(0..=3),
        };
        let random = &mut self.random;
        let envelope = match psg {
            0 => {
                [random.mostly(60..=255, 255), random.byte(255), random.byte(255), random.byte(255)]
            }
            _ => [
                random.mostly(0..=2, 9),
                random.mostly(0..=2, 9),
                random.mostly(0..=15, 31),
                random.mostly(0..=2, 9),
            ],
        };
        let head = [kind, random.byte(127), random.mostly(0..=0, 63), random.byte(255)];
        [head, wave.to_le_bytes(), envelope].as_flattened().try_into().unwrap()
    }

    fn voice_bank(&mut self) -> u32 {
        self.voices = (0..VOICES - 4).map(|_| self.voice()).collect();
        let mut drums: Vec<[u8; 12]> = (0..128).map(|_| self.random.pick(&self.voices)).collect();
        // A split within a split drops its note.
        (drums[60][0], drums[61][0]) = (0x40, 0x80);
        let drums = self.put(drums.as_flattened());
        let map: Vec<u8> = (0..128).map(|_| self.random.byte(127)).collect();
        let map = self.put(&map);
        let splits =
            [0x40, 0x80, 0x80, 0xC0].map(|kind| [kind, drums, map].map(u32::to_le_bytes).concat());
        self.put(&[self.voices.as_flattened(), &splits.concat()].concat())
    }

    fn song(&mut self, voices: u32) -> u32 {
        let count = self.random.among(1..=6);
        let tracks: Vec<u32> = (0..count).map(|_| self.track()).collect();
        let head = [count as u8, 0, self.random.mostly(0..=2, 255), self.random.byte(255)];
        self.put_words(&[&[u32::from_le_bytes(head), voices], &tracks[..]].concat())
    }

    fn track(&mut self) -> u32 {
        let mut bytes =
            vec![0xBD, self.random.byte(VOICES - 1), 0xBE, self.random.mostly(70..=127, 255)];
        let body = self.here() + bytes.len() as u32;
        let longest = self.random.pick(&[60, 400]);
        let count = self.random.among(10..=longest);
        bytes.extend(self.commands(count, body));
        match self.random.among(0..=5) {
            0 => bytes.push(self.random.pick(&[0xB1, 0xB6, 0xB8, 0xC6, 0xC9, 0xCB])),
            1 => bytes.extend([0xCD, self.random.pick(&[0, 3])]),
            _ => bytes.extend([&[0x81, 0xB2][..], &body.to_le_bytes()].concat()),
        }
        self.put(&bytes)
    }

    /// `count` commands that will lie at `start`. Every jump backward follows a wait.
    fn commands(&mut self, count: u32, start: u32) -> Vec<u8> {
        let (mut bytes, mut starts) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let here = start + bytes.len() as u32;
            starts.push(here);
            bytes.extend(match self.random.among(0..=39) {
                0 if !self.patterns.is_empty() => {
                    [&[0xB3][..], &self.random.pick(&self.patterns).to_le_bytes()].concat()
                }
                1 => [
                    &[0x81, 0xB5, self.random.mostly(1..=3, 255)][..],
                    &self.random.pick(&starts).to_le_bytes(),
                ]
                .concat(),
                2 => self.memory_access(here),
                3..=4 => self.extended(),
                5..=15 => self.setting(),
                16..=26 => vec![0x80 + self.random.mostly(0..=4, 48)],
                27..=28 => [0xCE, self.random.mostly(59..=62, 127)]
                    [..self.random.among(1..=2) as usize]
                    .to_vec(),
                _ => self.note(),
            });
        }
        bytes
    }

    fn note(&mut self) -> Vec<u8> {
        let random = &mut self.random;
        let whole = [
            0xCF + random.mostly(0..=10, 48),
            random.mostly(57..=64, 127),
            random.mostly(80..=127, 127),
            random.mostly(0..=3, 127),
        ];
        let mut bytes = whole[..random.pick(&[1, 2, 3, 3, 3, 4])].to_vec();
        if random.one_in(4) {
            // By running status.
            bytes.extend([0x80 + random.mostly(0..=3, 10), random.mostly(40..=90, 127)]);
        }
        bytes
    }

    fn setting(&mut self) -> Vec<u8> {
        let random = &mut self.random;
        let command = random.pick(&[
            0xB4, 0xBA, 0xBB, 0xBC, 0xBD, 0xBD, 0xBD, 0xBE, 0xBF, 0xC0, 0xC1, 0xC2, 0xC3, 0xC4,
            0xC4, 0xC5, 0xC8, 0xCC,
        ]);
        let value = match command {
            0xB4 => return vec![command],
            0xCC => return vec![command, random.byte(0x3F), random.byte(255)],
            0xBB => random.mostly(60..=200, 255).max(1),
            0xBC => random.mostly(0..=24, 255).wrapping_sub(12),
            0xBD => random.byte(VOICES - 1),
            0xBA | 0xC1 | 0xC3 => random.mostly(0..=4, 255),
            0xC5 => random.byte(3),
            _ => random.mostly(0..=127, 255),
        };
        vec![command, value]
    }

    /// A conditional jump skips a VOL command.
    fn memory_access(&mut self, here: u32) -> Vec<u8> {
        let operation = self.random.byte(19);
        let mut bytes =
            vec![0xB9, operation, self.random.mostly(0..=2, 15), self.random.mostly(0..=2, 15)];
        if (6..18).contains(&operation) {
            bytes
                .extend((here + 10).to_le_bytes().into_iter().chain([0xBE, self.random.byte(127)]));
        }
        bytes
    }

    fn extended(&mut self) -> Vec<u8> {
        let random = &mut self.random;
        match random.among(3..=if self.has_pokemon_extras { 13 } else { 11 }) as u8 {
            3 => {
                // A type goes with a wave that suits it, and with a sustain that suits the PSG.
                let voice = random.pick(&self.voices);
                [&[0xCD, 2, voice[0], 0xCD, 6, voice[10], 0xCD, 1], &voice[4..8]].concat()
            }
            // In a key split, the envelope's bytes are an address, so a plain voice comes first.
            number @ 4..=7 => vec![
                0xBD,
                random.byte(VOICES - 5),
                0xCD,
                number,
                random.mostly(0..=5, if number == 6 { 31 } else { 255 }),
            ],
            9 => vec![0xCD, 9, random.mostly(0..=5, 255)],
            12 => vec![0xCD, 12, random.byte(6), 0],
            13 => vec![0xCD, 13, random.byte(30), 0, 0, 0],
            number => vec![0xCD, number, random.byte(255)],
        }
    }
}

/// A scenario of about ten seconds on a bank of `songs` songs.
pub fn scenario(random: &mut Random, songs: u32, players: u32, library: &str) -> String {
    // Golden Sun's requests that have a rule of their own, or that lie at the end of a range.
    let special_requests: &[u32] = match library {
        "golden-sun" => &[17, 18, 289, 67, 70, 80, 99, 100],
        "lost-age" => &[78, 79, 390, 395, 0, 77, 80, 99, 100],
        _ => &[],
    };
    let (mut text, mut frame) = (String::new(), 0);
    for line in 0..random.among(30..=70) {
        let (player, song) = (random.among(0..=players - 1), random.among(0..=songs - 1));
        let target = match random.among(0..=2) {
            0 => format!("{player} {} ", random.among(0..=0xFFFF)),
            _ => String::new(),
        };
        let whom = if target.is_empty() { String::new() } else { format!("{player} ") };
        let action = match if line == 0 { 0 } else { random.among(0..=13) } {
            0..=4 if !special_requests.is_empty() => {
                let number = if random.one_in(4) { random.pick(special_requests) } else { song };
                format!("request {}", number | random.pick(&[0, 0, 0x1000]))
            }
            5 | 6 if library == "golden-sun" && random.one_in(2) => {
                format!("echo {}", random.among(0..=4))
            }
            0..=5 => format!("start {song}"),
            6 => format!("stop {whom}"),
            7 => format!("fade {whom}{}", random.mostly(1..=2, 5)),
            8 => format!("tempo {whom}{}", 4 * u32::from(random.byte(255))),
            9 => format!("volume {target}{}", 5 * u32::from(random.mostly(0..=52, 255))),
            10 => format!(
                "pitch {target}{}",
                (random.among(0..=0xFFFF) as i16) >> random.pick(&[0, 3, 6])
            ),
            11 => format!("pan {target}{}", random.byte(255) as i8),
            12 => format!("mod-depth {target}{}", random.byte(255)),
            _ => format!("lfo-speed {target}{}", random.byte(255)),
        };
        writeln!(text, "{frame}t {action}").unwrap();
        frame += u32::from(random.mostly(0..=20, 60));
    }
    text + &format!("{}t end\n", frame + 25)
}
