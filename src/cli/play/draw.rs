//! The player's picture. All text from the user's files passes through [`printable`].

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, LineGauge, Paragraph, Row, Table, Wrap};

use super::keys::{Cursor, HELP};
use crate::harness::player::{Motion, Panel, Song, TrackState, View};
use crate::report::printable;
use crate::trace::Note;

const METER_CELLS: u16 = 12;
/// A meter is empty this far below full scale.
const METER_DECIBELS: f64 = 48.0;

pub fn draw(frame: &mut Frame, songs: &[Song], panel: &Panel, cursor: &mut Cursor) {
    let rows = [Length(1), Length(1), Length(1), Fill(1), Length(2), Length(1)];
    let [title, position, engines, lists, message, help] =
        Layout::vertical(rows).areas(frame.area());
    let song = &songs[panel.song];
    let motion = match panel.motion {
        Motion::Seeking => "seeking",
        Motion::Playing => "playing",
        Motion::Paused => "paused",
        Motion::Ended => "ended",
    };
    frame.render_widget(format!("{motion:<8}{}", printable(&song.label)).bold(), title);
    frame.render_widget(progress(panel.seconds, song.seconds()), position);
    draw_engines(frame, engines, panel);
    let [left, right] = Layout::horizontal([Fill(2), Fill(3)]).areas(lists);
    draw_songs(frame, left, songs, panel, cursor);
    draw_tracks(frame, right, panel, cursor);
    let text = match (&panel.message, panel.view) {
        (Some(message), _) => printable(message).red(),
        (None, Some(View::Difference { is_framed: true })) => {
            "Emulated minus native, by frame: the PSG's phase and the FIFOs' delay are left out."
                .dim()
        }
        (None, Some(View::Difference { .. })) => "Emulated minus native, to the cycle.".dim(),
        (None, _) => Span::default(),
    };
    frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), message);
    frame.render_widget(HELP.dim(), help);
}

fn progress(seconds: f64, length: Option<f64>) -> LineGauge<'static> {
    // The last notes may ring on past the measured end.
    let length = length.map(|length| length.max(seconds));
    LineGauge::default()
        .ratio(length.filter(|&it| it > 0.0).map_or(0.0, |length| seconds / length))
        .label(format!("{} / {}", clock(seconds), length.map_or("?".to_owned(), clock)))
        .filled_symbol("━")
        .filled_style(Style::new().cyan())
        .unfilled_style(Style::new().dim())
}

fn draw_engines(frame: &mut Frame, area: Rect, panel: &Panel) {
    let name = |&view: &View| {
        let name = match view {
            View::Engine(engine) => engine.to_string(),
            View::Difference { .. } => "difference".to_owned(),
            View::Stored => "stored".to_owned(),
        };
        if Some(view) == panel.view {
            format!("[{name}]").cyan().bold()
        } else {
            format!(" {name} ").dim()
        }
    };
    let peak = match panel.moment.peak {
        0 => "silent".to_owned(),
        peak => format!("peak {:.0} dB", decibels(f64::from(peak) / 32768.0)),
    };
    let figures = Line::from(format!("{peak}  underruns {}", panel.underruns));
    frame.render_widget(figures.right_aligned(), area);
    frame.render_widget(panel.views.iter().map(name).collect::<Line>(), area);
}

fn draw_songs(frame: &mut Frame, area: Rect, songs: &[Song], panel: &Panel, cursor: &mut Cursor) {
    let row = |(index, song): (usize, &Song)| {
        let length = Line::from(song.seconds().map(clock).unwrap_or_default()).right_aligned();
        let row = Row::new([printable(&song.label).into_owned().into(), length]);
        if index == panel.song { row.cyan().bold() } else { row }
    };
    let table = Table::new(songs.iter().enumerate().map(row), [Fill(1), Length(6)]);
    let title = format!(" Song {} of {} ", panel.song + 1, songs.len());
    frame.render_stateful_widget(
        boxed(table, title, !cursor.is_on_tracks),
        area,
        &mut cursor.songs,
    );
}

fn draw_tracks(frame: &mut Frame, area: Rect, panel: &Panel, cursor: &mut Cursor) {
    let row = |track: &TrackState| {
        let notes = || panel.moment.notes.iter().filter(|note| note.track == track.name);
        let mut held: Vec<&Note> = notes().filter(|note| !note.is_released).collect();
        held.sort_by_key(|note| note.cents);
        let mut names: Vec<String> = held.iter().map(|note| note_name(note.cents)).collect();
        names.dedup();
        let level = notes().map(|note| note.level).max().unwrap_or(0);
        let meter = if track.is_muted { "muted".red() } else { meter(level).green() };
        Row::new([printable(&track.name).into_owned().into(), meter, names.join(" ").into()])
    };
    let width = panel.tracks.iter().map(|track| track.name.len()).max().unwrap_or(0).min(16);
    let widths = [Length(width as u16), Length(METER_CELLS), Fill(1)];
    let table = Table::new(panel.tracks.iter().map(row), widths);
    let title = if panel.tracks.is_empty() { " No tracks " } else { " Tracks " };
    let table = boxed(table, title.to_owned(), cursor.is_on_tracks);
    frame.render_stateful_widget(table, area, &mut cursor.tracks);
}

fn boxed(table: Table<'_>, title: String, has_focus: bool) -> Table<'_> {
    let border = if has_focus { Style::new().cyan() } else { Style::new().dim() };
    let table = table.block(Block::bordered().title(title).border_style(border));
    table.highlight_symbol(if has_focus { "> " } else { "· " })
}

fn decibels(amplitude: f64) -> f64 {
    20.0 * amplitude.log10()
}

fn meter(level: u8) -> String {
    let share = 1.0 + decibels(f64::from(level) / 255.0) / METER_DECIBELS;
    "■".repeat((share * f64::from(METER_CELLS)).ceil() as usize)
}

/// The nearest note. Middle C is C4.
fn note_name(cents: i32) -> String {
    const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    let key = cents.saturating_add(50).div_euclid(100);
    format!("{}{}", NAMES[key.rem_euclid(12) as usize], key.div_euclid(12) - 1)
}

/// `m:ss`.
fn clock(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
