//! Level by time and frequency, as a picture.

use std::f32::consts::PI;

use maud::{Markup, html};
use realfft::RealFftPlanner;

use super::common::{data_url, tick};
use crate::audio::Stereo;
use crate::error::{Error, Result};

const COLUMNS: usize = 500;
const ROWS: usize = 112;
/// 43 ms at 48 kHz, which tells semitones apart from about 400 Hz up.
const FFT_SAMPLES: usize = 2048;
const LOWEST_HZ: f32 = 50.0;
const HIGHEST_HZ: f32 = 20_000.0;
/// The darkest shade, against a sine at full scale.
const FLOOR_DB: f32 = -100.0;
const SHADES: u8 = 48;
/// The colours, evenly spaced from the floor to full scale. Each is lighter than the last, so the
/// picture is also readable in grey.
const COLOURS: [[u8; 3]; 6] =
    [[8, 8, 24], [48, 20, 100], [140, 40, 120], [226, 84, 78], [252, 176, 66], [255, 252, 205]];

/// The picture of `pcm`, which is called `name`, with its axis of frequency.
pub fn spectrogram(name: &str, pcm: &[Stereo], rate: u32) -> Result<Markup> {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, COLUMNS as u32, ROWS as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..SHADES).flat_map(colour).collect::<Vec<u8>>());
    let mut writer = encoder.write_header().map_err(Error::new)?;
    writer.write_image_data(&shades(pcm, rate)?).map_err(Error::new)?;
    writer.finish().map_err(Error::new)?;
    Ok(html! {
        img alt={ "Spectrogram of " (name) } src=(data_url("image/png", &png));
        @for (hz, text) in [(100.0, "100 Hz"), (1e3, "1 kHz"), (1e4, "10 kHz")] {
            @let place = f32::log(hz / LOWEST_HZ, HIGHEST_HZ / LOWEST_HZ);
            (tick((100.0 * place).into(), text))
        }
    })
}

/// Returns the key that says which level each colour stands for.
pub fn scale() -> Markup {
    let stops = COLOURS.map(|[r, g, b]| format!("rgb({r} {g} {b})")).join(",");
    html! {
        p.scale {
            (format!("−{} dB", -FLOOR_DB))
            i style={ "background:linear-gradient(90deg," (stops) ")" } {}
            "0 dB of full scale"
        }
    }
}

fn colour(shade: u8) -> [u8; 3] {
    let place = f32::from(shade) / f32::from(SHADES - 1) * (COLOURS.len() - 1) as f32;
    let below = (place as usize).min(COLOURS.len() - 2);
    [0, 1, 2].map(|part| {
        let [from, to] = [below, below + 1].map(|it| f32::from(COLOURS[it][part]));
        (from + (to - from) * (place - below as f32)) as u8
    })
}

/// Returns each pixel's shade, row by row from the top. The channels' powers are added, since their
/// samples could cancel.
fn shades(pcm: &[Stereo], rate: u32) -> Result<Vec<u8>> {
    let fft = RealFftPlanner::<f32>::new().plan_fft_forward(FFT_SAMPLES);
    let (mut input, mut output) = (fft.make_input_vec(), fft.make_output_vec());
    // A Hann window, scaled so that a sine at full scale comes out as 1.
    let gain = 4.0 / (FFT_SAMPLES as f32 * 32768.0);
    let window: Vec<f32> = (0..FFT_SAMPLES)
        .map(|it| gain * (PI * it as f32 / FFT_SAMPLES as f32).sin().powi(2))
        .collect();
    let bin = |row: usize| {
        let hz = LOWEST_HZ * (HIGHEST_HZ / LOWEST_HZ).powf(row as f32 / ROWS as f32);
        (hz * FFT_SAMPLES as f32 / rate as f32).round() as usize
    };
    let bins: Vec<_> =
        (0..ROWS).rev().map(|row| bin(row)..bin(row + 1).max(bin(row) + 1)).collect();
    let mut shades = vec![0; COLUMNS * ROWS];
    for column in 0..COLUMNS {
        let middle = (2 * column + 1) * pcm.len() / (2 * COLUMNS);
        let mut powers = vec![0.0; output.len()];
        for channel in 0..2 {
            for (offset, (value, weight)) in input.iter_mut().zip(&window).enumerate() {
                let sample =
                    (middle + offset).checked_sub(FFT_SAMPLES / 2).and_then(|it| pcm.get(it));
                *value = sample.map_or(0.0, |it| f32::from(it[channel]) * weight);
            }
            fft.process(&mut input, &mut output).map_err(Error::new)?;
            powers.iter_mut().zip(&output).for_each(|(power, it)| *power += it.norm_sqr() / 2.0);
        }
        for (row, bins) in bins.iter().enumerate() {
            let power = powers.iter().take(bins.end).skip(bins.start).copied().fold(0.0, f32::max);
            let level = (1.0 - 10.0 * power.log10() / FLOOR_DB).clamp(0.0, 1.0);
            shades[row * COLUMNS + column] = (level * f32::from(SHADES - 1)).round() as u8;
        }
    }
    Ok(shades)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sine_lies_at_its_frequency_and_level_even_in_opposite_phase() {
        let sine = |it: u16| (3277.0 * (2.0 * PI * f32::from(it) / 48.0).sin()) as i16;
        let pcm: Vec<Stereo> = (0..48_000).map(|it| [sine(it), -sine(it)]).collect();
        let shades = shades(&pcm, 48_000).unwrap();
        let shade = |row: usize| shades[row * COLUMNS + COLUMNS / 2];
        let loudest = (0..ROWS).max_by_key(|&row| shade(row)).unwrap();
        // 1 kHz is halfway from 50 Hz to 20 kHz, and -20 dB four fifths of the way up.
        assert!(loudest.abs_diff(ROWS / 2) <= 1, "{loudest}");
        assert!(shade(loudest).abs_diff(38) <= 1, "{}", shade(loudest));
    }
}
