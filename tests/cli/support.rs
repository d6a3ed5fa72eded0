//! Runs the binary in a scratch folder, and makes cartridges with songs of a test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_earwitness");
pub const DEMO: &[u8] = include_bytes!("../../roms/gba/demo.gba");
pub const HACK: &[u8] = include_bytes!("../../roms/gba/hack.gba");
pub const ROM_BASE: u32 = 0x0800_0000;

pub struct Scratch(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "`{text}` is not in:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "`{text}` is not in:\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn fails_with(self, text: &str) {
        assert!(self.err.contains(text), "`{text}` is not in:\n{}", self.err);
        self.exits(2);
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The first of the JSON's items.
    pub fn item(&self) -> Value {
        self.json()["items"][0].take()
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are separated by spaces.
    pub fn run(&self, arguments: &str) -> Ran {
        self.run_with(&[], arguments)
    }

    pub fn run_with(&self, environment: &[(&str, &str)], arguments: &str) -> Ran {
        self.finish(
            Command::new(BINARY).args(arguments.split(' ')).envs(environment.iter().copied()),
        )
    }

    /// Runs a line in the shell, with `earwitness` on the path.
    pub fn shell(&self, line: &str) -> Ran {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
        self.finish(Command::new("sh").args(["-c", line]).env("PATH", path))
    }

    fn finish(&self, command: &mut Command) -> Ran {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// The lines of `record -o -`, parsed.
    pub fn record(&self, arguments: &str) -> Vec<Value> {
        let ran = self.run(&format!("record {arguments} -o -")).exits(0);
        ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// A recording whose lines `edit` has changed, with a seal that is right for them.
    pub fn resealed(&self, arguments: &str, edit: impl FnOnce(&str) -> String) -> String {
        let text = self.run(&format!("record {arguments} -o -")).exits(0).out;
        let (body, seal) = text.trim_end().rsplit_once('\n').unwrap();
        let (body, mut seal) = (edit(body) + "\n", serde_json::from_str::<Value>(seal).unwrap());
        seal["events"] = (body.lines().count() - 1).into();
        seal["sha256"] = hex::encode(Sha256::digest(&body)).into();
        format!("{body}{seal}\n")
    }

    pub fn write_lines<'a>(&self, name: &str, lines: impl IntoIterator<Item = &'a Value>) {
        self.write(name, lines.into_iter().map(|line| line.to_string() + "\n").collect::<String>());
    }

    /// Writes `events` as a port would: with the least header, no cycles and no seal.
    pub fn write_foreign(&self, name: &str, events: &[Value]) {
        let mut lines =
            vec![serde_json::json!({ "earwitness": 1, "system": "gba", "timing": "frame" })];
        for event in events.iter().filter(|line| line["kind"].is_string()) {
            let mut event = event.clone();
            event.as_object_mut().unwrap().retain(|name, _| name != "t" && name != "pc");
            lines.push(event);
        }
        self.write_lines(name, &lines);
    }

    /// The demo cartridge's profile.
    pub fn profile(&self) -> Value {
        self.record("-i 0 --length 0.01")[0]["profile"].take()
    }

    pub fn samples(&self, name: &str) -> Vec<i16> {
        hound::WavReader::open(self.path(name))
            .unwrap()
            .into_samples()
            .map(Result::unwrap)
            .collect()
    }
}

/// A state field's value at the end of each frame, from frame 0.
pub fn history(lines: &[Value], unit: &str, field: &str) -> Vec<i64> {
    let mut values = vec![0; lines[lines.len() - 1]["frame"].as_u64().unwrap() as usize + 1];
    for line in lines.iter().filter(|line| line["unit"] == unit) {
        if let Some(value) = line["set"][field].as_i64() {
            values[line["frame"].as_u64().unwrap() as usize..].fill(value);
        }
    }
    values
}

/// The demo cartridge, to be altered.
pub struct Cartridge {
    pub image: Vec<u8>,
    table: usize,
}

impl Cartridge {
    pub fn new(scratch: &Scratch) -> Self {
        Self::with_profile(DEMO, &scratch.profile())
    }

    /// Another cartridge of ours.
    pub fn of(scratch: &Scratch, image: &[u8]) -> Self {
        scratch.write("unaltered.gba", image);
        Self::with_profile(image, &scratch.record("unaltered.gba -i 0 --length 0.01")[0]["profile"])
    }

    fn with_profile(image: &[u8], profile: &Value) -> Self {
        let table = profile["song_table"].as_u64().unwrap() as usize - ROM_BASE as usize;
        Self { image: image.to_vec(), table }
    }

    /// The address that the next `append` gives.
    pub fn end(&self) -> u32 {
        ROM_BASE + self.image.len().next_multiple_of(4) as u32
    }

    pub fn append(&mut self, bytes: &[u8]) -> u32 {
        let address = self.end();
        self.image.resize((address - ROM_BASE) as usize, 0);
        self.image.extend(bytes);
        address
    }

    /// Adds a track that plays `intro`, and then `body` for ever.
    pub fn looping_track(&mut self, intro: &[u8], body: &[u8]) -> u32 {
        let target = self.end() + intro.len() as u32;
        self.append(&[intro, body, &[0xB2], &target.to_le_bytes()].concat())
    }

    /// Makes song `number` consist of `tracks`. Voice 0 is a square at full sustain.
    pub fn set_song(&mut self, number: usize, tracks: &[u32]) {
        self.set_song_with_voice(number, tracks, [2, 60, 0, 0, 2, 0, 0, 0, 0, 0, 15, 0]);
    }

    pub fn set_song_with_voice(&mut self, number: usize, tracks: &[u32], voice: [u8; 12]) {
        let bank = self.append(&voice);
        let words = [tracks.len() as u32, bank].into_iter().chain(tracks.iter().copied());
        let header = self.append(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>());
        self.set_entry(number, header, 0);
    }

    pub fn set_entry(&mut self, number: usize, header: u32, player: u16) {
        let entry =
            [&header.to_le_bytes()[..], &player.to_le_bytes(), &player.to_le_bytes()].concat();
        self.image[self.table + 8 * number..][..8].copy_from_slice(&entry);
    }
}
