//! A right candidate, damaged in every way, is never `same`: whatever the command, and whether the
//! golden is plain or a digest.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use base64::prelude::{BASE64_STANDARD, Engine};
use earwitness::harness::{Port, assert_port_matches};
use earwitness::trace::{Digested, Encoding, Header, Reader, Source, write};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::apple2::resource;
use crate::support::{DEMO, Scratch};

/// For each kind of event and each way of damaging it.
const CASES: u32 = 3;
const GOLDENS: [&str; 2] = ["goldens/digest.jsonl", "goldens/plain.jsonl"];

#[derive(Clone, Copy, Debug)]
enum Damage {
    Change,
    Drop,
    Add,
    Reorder,
    Cut,
    Repeat,
}

/// How a port prints its trace.
#[derive(Clone, Copy, Debug)]
enum Form {
    /// With the least header and no seal.
    Bare,
    /// The same, with frames and no cycles. Only the GBA's ports may.
    ByFrame,
    /// With the header and the end of the right run, and a seal that is right for the damage.
    Sealed,
}

struct Subject {
    scratch: Scratch,
    /// What `compare` needs to run the item, unless its game is not at hand.
    arguments: Option<&'static str>,
    header: Value,
    events: Vec<Value>,
    seal: Value,
}

struct Printed(String);

impl Port for Printed {
    fn play(&self, _: &Header) -> earwitness::Result<Box<dyn Source>> {
        Ok(Box::new(Reader::new("port", Cursor::new(self.0.clone()))?))
    }
}

impl Subject {
    fn of_item(scratch: Scratch, arguments: &'static str, kinds: &str) -> Self {
        let text = scratch.run(&format!("record {arguments} --kinds {kinds} -o -")).exits(0).out;
        Self::new(scratch, Some(arguments), &text)
    }

    fn new(scratch: Scratch, arguments: Option<&'static str>, text: &str) -> Self {
        let mut plain = Reader::new("golden", Cursor::new(text.to_owned())).unwrap();
        let (clock, mut digest) = (plain.header().clock, Vec::new());
        write(&mut Digested::new(&mut plain, clock), None, Encoding::Plain, &mut digest).unwrap();
        scratch.write(GOLDENS[0], digest);
        scratch.write(GOLDENS[1], text);
        let mut events: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let (seal, header) = (events.pop().unwrap(), events.remove(0));
        Self { scratch, arguments, header, events, seal }
    }

    fn print(&self, events: &[Value], form: Form) -> String {
        let bare =
            |timing| json!({ "earwitness": 1, "system": self.header["system"], "timing": timing });
        let mut lines = vec![match form {
            Form::Bare => bare("cycle"),
            Form::ByFrame => bare("frame"),
            Form::Sealed => self.header.clone(),
        }];
        lines.extend_from_slice(events);
        if let Form::ByFrame = form {
            lines.iter_mut().for_each(|line| drop(line.as_object_mut().unwrap().remove("t")));
        }
        let text: String = lines.iter().map(|line| line.to_string() + "\n").collect();
        let Form::Sealed = form else { return text };
        let mut seal = self.seal.clone();
        (seal["events"], seal["sha256"]) =
            (events.len().into(), hex::encode(Sha256::digest(&text)).into());
        for (name, last) in ["t", "frame"].into_iter().zip([events.last(); 2]) {
            let latest = last.and_then(|it| it[name].as_u64()).max(seal[name].as_u64());
            latest.inspect(|&it| seal[name] = it.into());
        }
        format!("{text}{seal}\n")
    }

    /// The verdict of every way of asking, each with its name.
    fn verdicts(&self, port: &str) -> Vec<(String, String)> {
        self.scratch.write("port.jsonl", port);
        let mut commands = vec!["verify goldens --exec 'cat port.jsonl'".to_owned()];
        commands.extend(GOLDENS.map(|golden| format!("diff {golden} port.jsonl")));
        commands.extend(self.arguments.map(|it| format!("compare {it} --against port.jsonl")));
        let mut verdicts = Vec::new();
        for command in commands {
            let ran = self.scratch.shell(&format!("earwitness {command} --json"));
            for item in ran.json()["items"].as_array().unwrap() {
                assert_eq!(item["verdict"] == "same", ran.status == 0, "{command}: {item}");
                verdicts.push((command.clone(), item["verdict"].as_str().unwrap().to_owned()));
            }
        }
        for golden in GOLDENS {
            let check =
                || assert_port_matches(self.scratch.path(golden), &Printed(port.to_owned()));
            let verdict =
                if catch_unwind(AssertUnwindSafe(check)).is_ok() { "same" } else { "different" };
            verdicts.push((format!("assert_port_matches on {golden}"), verdict.to_owned()));
        }
        verdicts
    }

    /// `events` with one of `kind` damaged, or `None` if these choices give no such damage.
    fn damaged(
        &self,
        kind: &str,
        damage: Damage,
        [first, second]: [Index; 2],
    ) -> Option<Vec<Value>> {
        let mut events = self.events.clone();
        let places: Vec<usize> =
            (0..events.len()).filter(|&at| events[at]["kind"] == kind).collect();
        let (at, other) = (*first.get(&places), *second.get(&places));
        let with_stamps_of = |mut event: Value, place: &Value| {
            for name in ["t", "frame"].into_iter().filter(|&name| !place[name].is_null()) {
                event[name] = place[name].clone();
            }
            event
        };
        match damage {
            Damage::Change => change(&mut events[at], second),
            Damage::Drop => drop(events.remove(at)),
            Damage::Add => {
                let place = second.index(events.len());
                events.insert(place, with_stamps_of(events[at].clone(), &events[place]));
            }
            // A toggle says nothing but when, so its two gaps change places.
            Damage::Reorder if kind == "toggle" => {
                let t = |at: usize| self.events.get(at)?["t"].as_u64();
                events[at]["t"] = (t(at.checked_sub(1)?)? + t(at + 1)? - t(at)?).into();
            }
            Damage::Reorder => {
                events[at] = with_stamps_of(self.events[other].clone(), &self.events[at]);
                events[other] = with_stamps_of(self.events[at].clone(), &self.events[other]);
            }
            Damage::Cut => events.truncate(at),
            // An item that is over is played twice. One that goes on starts again too soon.
            Damage::Repeat => {
                let end = if self.seal["final"] == true { &self.seal } else { &self.events[at] };
                events.retain(|event| {
                    event["kind"] != kind || event["t"].as_u64() <= end["t"].as_u64()
                });
                for &place in &places {
                    let mut event = self.events[place].clone();
                    for name in ["t", "frame"].into_iter().filter(|&name| !end[name].is_null()) {
                        event[name] = (event[name].as_u64()? + end[name].as_u64()? + 1).into();
                    }
                    let is_within = event["t"].as_u64() < self.seal["t"].as_u64()
                        && event["frame"].as_u64() <= self.seal["frame"].as_u64();
                    events.extend((is_within || self.seal["final"] == true).then_some(event));
                }
                events.sort_by_key(|event| (event["frame"].as_u64(), event["t"].as_u64()));
                let mut latest = 0;
                for event in &mut events {
                    latest = latest.max(event["t"].as_u64()?);
                    event["t"] = latest.into();
                }
            }
        }
        (!events.is_empty() && meaning(&events, kind) != meaning(&self.events, kind))
            .then_some(events)
    }

    fn check(&self, kinds: &[&str], forms: &[Form]) {
        for &form in forms {
            let verdicts = self.verdicts(&self.print(&self.events, form));
            assert!(verdicts.iter().all(|it| it.1 == "same"), "{form:?}: {verdicts:#?}");
        }
        let damages = [
            Damage::Change,
            Damage::Drop,
            Damage::Add,
            Damage::Reorder,
            Damage::Cut,
            Damage::Repeat,
        ];
        for (seed, (kind, damage)) in
            (0..).zip(kinds.iter().flat_map(|kind| damages.map(|it| (kind, it))))
        {
            // One event cannot change places, and a trace without it is an empty one.
            let is_alone = self.events.iter().filter(|it| it["kind"] == *kind).count() == 1;
            // The golden's cutoffs all name one channel, so they have no order either.
            if (is_alone && matches!(damage, Damage::Reorder | Damage::Drop | Damage::Cut))
                || (*kind == "cutoff" && matches!(damage, Damage::Reorder))
            {
                continue;
            }
            let config = Config {
                cases: CASES,
                rng_seed: RngSeed::Fixed(seed),
                failure_persistence: None,
                max_shrink_iters: 0,
                max_global_rejects: 10_000,
                ..Config::default()
            };
            let outcome =
                TestRunner::new(config).run(&any::<([Index; 2], Index)>(), |(choices, form)| {
                    let Some(events) = self.damaged(kind, damage, choices) else {
                        return Err(TestCaseError::reject("this leaves the trace right"));
                    };
                    let verdicts = self.verdicts(&self.print(&events, *form.get(forms)));
                    prop_assert!(
                        verdicts.iter().all(|it| it.1 == "different"),
                        "{:?}: {verdicts:#?}",
                        form.get(forms)
                    );
                    Ok(())
                });
            outcome.unwrap_or_else(|failure| panic!("{damage:?} of {kind}: {failure}"));
        }
    }
}

/// Changes one of the members that are compared.
fn change(event: &mut Value, choice: Index) {
    let members: &[&str] = match event["kind"].as_str().unwrap() {
        "write" => &["addr", "value", "tick"],
        "mix" => &["left", "right", "period"],
        "dac" => &["samples", "start", "period", "fifo"],
        "cue" => &["action", "item", "value"],
        "cutoff" => &["channel"],
        "state" => &["set"],
        _ => &["t"],
    };
    let members: Vec<&str> = members.iter().copied().filter(|&it| !event[it].is_null()).collect();
    let name = *choice.get(&members);
    let mut member = &mut event[name];
    if name == "set" {
        member = member.as_object_mut().unwrap().values_mut().next().unwrap();
    }
    *member = match (name, member.as_str()) {
        (_, None) => (member.as_i64().unwrap() ^ 1).into(),
        ("fifo", Some(fifo)) => if fifo == "a" { "b" } else { "a" }.into(),
        ("action", Some(action)) => if action == "play" { "stop" } else { "play" }.into(),
        ("item", Some(item)) => format!("{item}1").into(),
        (_, Some(samples)) => {
            let mut samples = BASE64_STANDARD.decode(samples).unwrap();
            *choice.get_mut(&mut samples) ^= 1;
            BASE64_STANDARD.encode(samples).into()
        }
    };
}

/// What the events of `kind` say by the trace format's own rules, worked out without the comparator.
fn meaning(events: &[Value], kind: &str) -> Vec<Value> {
    let events = events.iter().filter(|event| event["kind"] == kind);
    if kind != "state" {
        let says = |event: &Value| {
            let mut members = event.as_object().unwrap().clone();
            let ignored =
                if members.contains_key("frame") { &["pc", "track", "t"][..] } else { &[] };
            members.retain(|name, _| !ignored.contains(&name.as_str()));
            Value::Object(members)
        };
        return events.map(says).collect();
    }
    let mut histories: BTreeMap<String, BTreeMap<u64, i64>> = BTreeMap::new();
    for event in events {
        for (field, value) in event["set"].as_object().unwrap() {
            let history = histories.entry(format!("{}.{field}", event["unit"])).or_default();
            history.insert(event["frame"].as_u64().unwrap(), value.as_i64().unwrap());
        }
    }
    let mut changes = Vec::new();
    for (field, history) in histories {
        let mut before = 0;
        let moves = history
            .into_iter()
            .filter(|&(_, value)| std::mem::replace(&mut before, value) != value);
        changes.extend(moves.map(|change| json!([field, change])));
    }
    changes
}

const WITH_FRAMES: [Form; 3] = [Form::Bare, Form::ByFrame, Form::Sealed];
const BY_CYCLE: [Form; 2] = [Form::Bare, Form::Sealed];

#[test]
fn a_gba_song() {
    let subject = Subject::of_item(Scratch::new(), "-i 0 --length 0.4", "state,write,mix");
    subject.check(&["state", "write", "mix"], &WITH_FRAMES[..2]);
}

#[test]
fn a_booted_cartridge() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let subject = Subject::of_item(scratch, "game.gba --boot --length 0.4", "write,dac");
    subject.check(&["write", "dac"], &WITH_FRAMES);
}

#[test]
fn a_gba_song_that_runs_out_of_scanlines() {
    let packed = include_bytes!("../../traces/ruby/random/29.jsonl.zst");
    let text = String::from_utf8(zstd::decode_all(&packed[..]).unwrap()).unwrap();
    Subject::new(Scratch::new(), None, &text).check(&["cutoff"], &WITH_FRAMES);
}

#[test]
fn apple_ii_sounds() {
    Subject::of_item(Scratch::new(), "-i 101", "toggle").check(&["toggle"], &BY_CYCLE);
    Subject::of_item(Scratch::new(), "-i 54 --length 0.31", "toggle").check(&["toggle"], &BY_CYCLE);
    let scratch = Scratch::new();
    scratch.write("silent.bin", resource(&[0, 3]));
    Subject::of_item(scratch, "silent.bin", "cue,toggle").check(&["cue"], &BY_CYCLE);
}

#[test]
fn doom_songs() {
    Subject::of_item(Scratch::new(), "-i D_DM2TTL", "write").check(&["write"], &BY_CYCLE);
    Subject::of_item(Scratch::new(), "-i D_STALKS --length 1.51", "write")
        .check(&["write"], &BY_CYCLE);
}

#[test]
fn a_doom_scenario() {
    let scratch = Scratch::new();
    scratch.write("walk.txt", "0 title\n0.5 map map01\n1 exit\n1.5 end");
    Subject::of_item(scratch, "--scenario walk.txt", "cue,write")
        .check(&["cue", "write"], &BY_CYCLE);
}

#[test]
fn cd_music() {
    Subject::of_item(Scratch::new(), "-i CDTOUR", "cue").check(&["cue"], &BY_CYCLE);
    Subject::of_item(Scratch::new(), "-i CD3", "cue").check(&["cue"], &BY_CYCLE);
}
