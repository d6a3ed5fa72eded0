//! Finds the steady difference in tempo, and the delay, between two performances of a song.

use super::gather::PlayedNote;

/// The largest steady difference in tempo that is allowed. Taking a frame for a sixtieth of a second
/// makes 0.46%, and rounding a tempo to whole beats a minute up to about 1%.
pub(super) const MAX_TEMPO_ERROR: f64 = 0.02;
/// How many of each track's notes the fit rests on. They are spread over the whole song.
const SAMPLED_NOTES: usize = 256;
/// The notes at the start, by which the delay is guessed where later ones have been displaced.
const OPENING_PAIRS: usize = 16;

/// The candidate's time of a note is `offset + ratio` times the reference's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub ratio: f64,
    pub offset: f64,
}

/// The reference's and the candidate's times of a track's starts, or of its releases, in order.
type Moments = [Vec<f64>; 2];

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

impl Line {
    const EQUAL: Self = Self { ratio: 1.0, offset: 0.0 };

    /// The reference's time for one of the candidate's.
    pub fn back(self, seconds: f64) -> f64 {
        (seconds - self.offset) / self.ratio
    }

    /// The line on which most notes begin and end within `tolerance`. It has a ratio of exactly 1 if
    /// no other does better.
    pub fn fit(tracks: &[[&[PlayedNote]; 2]], tolerance: f64) -> Self {
        let times = |time: fn(&PlayedNote) -> Option<f64>| {
            tracks.iter().map(move |sides| {
                sides.map(|notes| {
                    let mut times: Vec<f64> =
                        notes.iter().filter(|it| !it.is_doubled).filter_map(time).collect();
                    times.sort_by(f64::total_cmp);
                    times
                })
            })
        };
        let moments: Vec<Moments> =
            times(|it| Some(it.start)).chain(times(|it| it.ends[0])).collect();

        // The nth note of one side is usually the nth of the other. Medians pass over the exceptions.
        let mut pairs: Vec<(f64, f64)> =
            moments.iter().flat_map(|[a, b]| a.iter().copied().zip(b.iter().copied())).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut guesses = Vec::new();
        for count in [pairs.len(), pairs.len() / 4, pairs.len().min(OPENING_PAIRS)] {
            let pairs = &pairs[..count];
            let spans = pairs
                .iter()
                .zip(&pairs[count / 2..])
                .filter(|(from, to)| to.0 - from.0 > tolerance);
            let slope = median(spans.map(|(from, to)| (to.1 - from.1) / (to.0 - from.0)).collect());
            for ratio in [1.0].into_iter().chain(slope.filter(|&it| it > 0.0)) {
                let offset = median(pairs.iter().map(|(a, b)| b - ratio * a).collect());
                guesses.extend(offset.map(|offset| Self { ratio, offset }));
            }
        }
        // Each round reaches further into the song, from a line that was right only at its start.
        let refined = guesses
            .iter()
            .map(|&guess| (0..4).fold(guess, |line, _| line.refined(&moments, tolerance)));
        let lines: Vec<Self> =
            guesses.iter().copied().filter(|it| it.is_steady()).chain(refined).collect();
        let best = lines
            .into_iter()
            .min_by_key(|line| std::cmp::Reverse(line.near(&moments, tolerance).count()));
        best.unwrap_or(Self::EQUAL)
    }

    #[expect(clippy::float_cmp, reason = "the ratio is set to exactly 1, and not computed")]
    fn is_steady(self) -> bool {
        self.ratio == 1.0
    }

    /// Each sampled moment of the reference with the nearest of the candidate's, if that is on the line.
    fn near(self, moments: &[Moments], tolerance: f64) -> impl Iterator<Item = (f64, f64)> {
        moments.iter().flat_map(move |[a, b]| {
            a.iter().step_by(a.len().div_ceil(SAMPLED_NOTES).max(1)).filter_map(move |&time| {
                let error = |other: &f64| (self.back(*other) - time).abs();
                let next = b.partition_point(|&other| self.back(other) < time);
                let around = b[next.saturating_sub(1)..].iter().take(2).copied();
                let nearest = around.min_by(|a, b| error(a).total_cmp(&error(b)))?;
                (error(&nearest) <= tolerance).then_some((time, nearest))
            })
        })
    }

    /// The least-squares line through the moments that are on this one.
    fn refined(self, moments: &[Moments], tolerance: f64) -> Self {
        let pairs: Vec<(f64, f64)> = self.near(moments, tolerance).collect();
        let mean = |value: &dyn Fn(&(f64, f64)) -> f64| {
            pairs.iter().map(value).sum::<f64>() / pairs.len() as f64
        };
        let (a, b) = (mean(&|it| it.0), mean(&|it| it.1));
        let spread = mean(&|it| (it.0 - a).powi(2));
        let ratio = mean(&|it| (it.0 - a) * (it.1 - b)) / spread;
        if spread > tolerance.powi(2) && ratio > 0.0 {
            Self { ratio, offset: b - ratio * a }
        } else {
            self
        }
    }

    /// A common mistake that gives this ratio, on a machine whose frame lasts `frame_seconds`.
    pub fn cause(self, frame_seconds: f64) -> Option<String> {
        let (true_rate, round_rate) = (frame_seconds.recip(), frame_seconds.recip().round());
        let expected = true_rate / round_rate - 1.0;
        // A converter also rounds its tempo, so the ratio is only near the expected one.
        ((self.ratio - 1.0 - expected).abs() < expected.abs() / 4.0).then(|| {
            format!("it ran at {round_rate} frames a second, where the machine has {true_rate:.4}")
        })
    }
}
