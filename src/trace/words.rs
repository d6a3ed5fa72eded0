//! An event as people read it.

use std::fmt::Write as _;

use super::{Body, Event, EventNames, Write};

/// What `event` says, apart from when, with the names that `event_names` gives.
pub fn describe(event: &Event, event_names: &dyn EventNames) -> String {
    let samples =
        |samples: &[u8], period| format!("{} samples {period} cycles apart", samples.len());
    match &event.body {
        Body::Toggle => "toggle".to_owned(),
        Body::Call(call) => {
            let start = format!("call: {}", call.routine);
            call.arguments.iter().fold(start, |text, argument| format!("{text} {argument:#x}"))
        }
        Body::Read(read) => format!("read of {:#04x} at {:#010x}", read.value, read.addr),
        Body::Note(note) => note.to_string(),
        Body::Cutoff { channel } => format!("cutoff ahead of channel {channel}"),
        Body::Cue(cue) => {
            let object = cue.item.clone().or(cue.value.map(|value| value.to_string()));
            format!("cue: {} {}", cue.action, object.unwrap_or_default())
        }
        Body::State(state) => {
            state.set.iter().fold(state.unit.to_string(), |text, (name, value)| {
                text + " " + name + "=" + &event_names.spell(name, *value)
            })
        }
        Body::Write(write) => write_text(write, event_names),
        Body::Mix(mix) => format!("mix of {}", samples(&mix.left, mix.period)),
        Body::Dac(dac) => format!(
            "FIFO {:?} from cycle {}: {}",
            dac.fifo,
            dac.start,
            samples(&dac.samples, dac.period)
        ),
        Body::Digest(digest) => {
            let ticks = digest.ticks.map(|ticks| format!(", ticks {ticks:016x}"));
            format!("{} digest {:016x}{}", digest.kind, digest.values, ticks.unwrap_or_default())
        }
    }
}

fn write_text(write: &Write, event_names: &dyn EventNames) -> String {
    let value = format!("{:#0width$x}", write.value, width = 2 + 2 * usize::from(write.size));
    let mut text = match event_names.register(write) {
        Some(register) => {
            let start = format!("{} = {value}", register.name);
            register.fields.iter().fold(start, |text, (name, v)| format!("{text} {name}={v}"))
        }
        None => format!("register {:#x} = {value}", write.addr),
    };
    if let Some(tick) = write.tick {
        let _ = write!(text, ", on the song's tick {tick}");
    }
    if let Some(pc) = write.pc {
        let _ = write!(text, ", written at {pc:#010x}");
    }
    text
}
