//! The terminal player, driven in tmux.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::gsf::gsf;
use crate::support::{Cartridge, DEMO, Scratch};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_mins(1);
/// Runs the player, and then says how it ended and whether the terminal's modes are as before.
const SCRIPT: &str = r#"
ulimit -c 0
before=$(stty -g)
echo "the shell's own text"
sh -c 'echo $$ > pid; exec "$@"' sh "$@"
status=$?
[ "$(stty -g)" = "$before" ] && echo "status $status, modes restored"
read -r line
"#;
/// Runs the player so that no SIGHUP ends it, and notes how it ended. Only the leader of a session
/// is sent one, and this shell outlives it.
const DEAF_SCRIPT: &str = r#"
trap '' HUP
sh -c 'echo $$ > pid; exec "$@"' sh "$@"
echo $? > status.new && mv status.new status
"#;

/// A tmux server of its own, with the player in an 80 by 24 window.
struct Player(Scratch);

impl Player {
    fn start(scratch: Scratch, arguments: &str) -> Self {
        Self::start_on(scratch, SCRIPT, "SDL_AUDIODRIVER=dummy", arguments)
    }

    fn start_on(scratch: Scratch, script: &str, device: &str, arguments: &str) -> Self {
        scratch.write("run.sh", script);
        let mut command: Vec<&str> =
            "new-session -d -x 80 -y 24 sh run.sh env".split(' ').collect();
        command.extend(device.split(' '));
        command.extend([env!("CARGO_BIN_EXE_earwitness"), "play"]);
        command.extend(arguments.split(' '));
        let player = Self(scratch);
        player.tmux(&command);
        player
    }

    fn command(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S", "socket"]).current_dir(self.0.path(""));
        tmux
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().expect("these tests need tmux");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn press(&self, keys: &str) -> &Self {
        self.tmux(&["send-keys"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
        self
    }

    #[track_caller]
    fn until(&self, what: &str, is_met: impl Fn(&str) -> bool) -> &Self {
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if is_met(&screen) {
                return self;
            }
            assert!(start.elapsed() < PATIENCE, "`{what}` never came:\n{screen}");
            sleep(Duration::from_millis(25));
        }
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        self.until(text, |screen| screen.contains(text))
    }

    #[track_caller]
    fn is_restored(&self, status: i32) -> &Self {
        self.shows(&format!("status {status}, modes restored")).shows("the shell's own text");
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
        self
    }

    /// Waits for the position to reach `seconds`.
    #[track_caller]
    fn reaches(&self, seconds: u32) -> &Self {
        self.until("the position", |screen| position(screen) >= Some(seconds))
    }

    fn signal(&self, name: &str) -> &Self {
        self.0.shell(&format!("kill -s {name} $(cat pid)")).exits(0);
        self
    }

    fn position(&self) -> u32 {
        position(&self.tmux(&["capture-pane", "-p"])).unwrap()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

fn position(screen: &str) -> Option<u32> {
    let (minutes, rest) = screen.lines().nth(1)?.split_once(':')?;
    Some(60 * minutes.parse::<u32>().ok()? + rest.get(..2)?.parse::<u32>().ok()?)
}

#[test]
fn the_terminal_is_restored_after_quitting_ctrl_c_and_signals() {
    for key in ["q", "C-c"] {
        Player::start(Scratch::new(), "-i 0").shows("playing").press(key).is_restored(0);
    }
    for (name, number) in [("HUP", 1), ("INT", 2), ("QUIT", 3), ("TERM", 15)] {
        Player::start(Scratch::new(), "-i 0")
            .shows("playing")
            .signal(name)
            .is_restored(128 + number);
    }
}

#[test]
fn half_an_escape_sequence_does_not_keep_it_from_ending() {
    let player = Player::start(Scratch::new(), "-i 0");
    player.shows("playing").press("-H 1b 5b").reaches(1).signal("TERM").is_restored(128 + 15);
}

#[test]
fn it_ends_when_its_terminal_goes_even_with_no_sighup() {
    for key in ["a", "Space"] {
        let player = Player::start_on(Scratch::new(), DEAF_SCRIPT, "SDL_AUDIODRIVER=dummy", "-i 0");
        player.shows("playing").press(key).shows(if key == "a" { "playing" } else { "paused" });
        player.tmux(&["kill-server"]);
        let start = Instant::now();
        while !player.0.path("status").exists() {
            if start.elapsed() > PATIENCE {
                player.signal("KILL");
                panic!("the player outlived its terminal");
            }
            sleep(Duration::from_millis(25));
        }
        assert_eq!(player.0.read("status"), b"129\n");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_terminal_is_restored_when_the_device_fails() {
    Player::start_on(
        Scratch::new(),
        SCRIPT,
        "SDL_AUDIODRIVER=disk SDL_DISKAUDIOFILE=/dev/full",
        "-i 0",
    )
    .is_restored(2)
    .shows("error: the audio device has gone away");
}

#[test]
fn switching_engines_keeps_the_place_and_has_no_underrun() {
    // The buffer allows for a busy machine. The song plays for several times as long.
    let player = Player::start(Scratch::new(), "-i 0 --length 5:00 --buffer 1");
    player.shows("[emulated]").reaches(1);
    while player.position() < 5 {
        for view in ["[native]", "[difference]", "[emulated]"] {
            let before = player.position();
            assert!(player.press("e").shows(view).position() >= before);
        }
    }
    player.shows("peak -").press("e e").shows("PSG's phase");
    // Two engines that are the same leave nothing, for as long as one listens.
    let start = player.shows("silent").position();
    player.reaches(start + 2).until("silence", |screen| {
        assert!(screen.contains("silent"), "{screen}");
        position(screen) >= Some(start + 4)
    });
    player.shows("underruns 0");
}

#[test]
fn it_seeks_both_ways_mutes_and_changes_songs() {
    let player = Player::start(Scratch::new(), "-i 0 -i D_RUNNIN --length 5:00");
    player.shows("player0.track1").shows("■").press("Space").shows("paused");
    let start = player.position();
    let at = |seconds| {
        move |screen: &str| screen.starts_with("paused") && position(screen) == Some(seconds)
    };
    player.press("Right Right Right").until("15 s on", at(start + 15));
    player.press("Left").until("5 s back", at(start + 10));

    let muted = |count| move |screen: &str| screen.matches("muted").count() == count;
    let tracks = player.tmux(&["capture-pane", "-p"]).matches("player0.track").count();
    player.press("Tab Down m").until("one muted", muted(1));
    player.press("s").until("all others muted", muted(tracks - 1));
    player.press("s").until("none muted", muted(0));

    player.press("n").shows("playing D_RUNNIN").shows("[native]").shows("channel0");
    player.press("e").shows("no second engine").press("p").shows("playing 0");
    for (width, height) in [("1", "1"), ("9", "5"), ("200", "60")] {
        player.tmux(&["resize-window", "-x", width, "-y", height]);
        player.press("Down");
        sleep(Duration::from_millis(100));
    }
    player.shows("q quit").press("q").shows("status 0, modes restored");
}

#[test]
fn a_song_that_fails_is_reported_and_the_next_one_plays() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    cartridge.set_entry(0, 0xAA_AAAA, 0);
    scratch.write("game.gba", &cartridge.image);
    let player = Player::start(scratch, "game.gba -i 0 -i 1");
    player.shows("item 0: its table entry").shows("playing 1");
    player.press("q").is_restored(2).shows("error: item 0");
}

#[test]
fn a_stored_trace_plays_to_its_end_and_can_be_sought_from_there() {
    let scratch = Scratch::new();
    scratch.run("record -i 0 --length 3 -o a.jsonl.zst").exits(0);
    let player = Player::start(scratch, "a.jsonl.zst");
    player.shows("[stored]").shows("player0.track").shows("ended").press("Space Left");
    player.shows("paused").shows("0:00 /").press("m").shows("cannot be muted");
}

/// A GSF's tags lose their control characters as they are read; a file's name keeps them.
#[test]
fn a_title_with_a_terminal_escape_stays_text() {
    let scratch = Scratch::new();
    scratch.write("song.gsf", gsf(0, DEMO, "title=a\x1b]2;taken\x07\x1b[2Jb"));
    let player = Player::start(scratch, "song.gsf");
    player.shows("]2;taken").shows("[2Jb");
    assert!(!player.tmux(&["display", "-p", "#{pane_title}"]).contains("taken"));

    let scratch = Scratch::new();
    scratch.run("render -i 2 --length 0.1 -o a.wav").exits(0);
    scratch.write("\x1b[2J.wav", scratch.read("a.wav"));
    Player::start(scratch, "\x1b[2J.wav").shows(r"\u{1b}[2J");
}
