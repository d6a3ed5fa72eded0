//! Playback: a lock-free ring between the engine's thread and SDL2's.

use std::thread::sleep;
use std::time::Duration;

use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};
use sdl2::audio::{AudioCallback, AudioDevice, AudioSpecDesired, AudioStatus};

use super::Stereo;
use crate::error::{Error, Result, bail};

const DEVICE_SAMPLES: u16 = 1024;
const POLL: Duration = Duration::from_millis(5);

struct Callback(HeapCons<Stereo>);

impl AudioCallback for Callback {
    type Channel = i16;

    /// Runs on SDL's audio thread, so it neither locks nor allocates.
    fn callback(&mut self, output: &mut [i16]) {
        let output = output.as_chunks_mut().0;
        let filled = self.0.pop_slice(output);
        output[filled..].fill([0; 2]);
    }
}

/// The default audio device.
pub struct Speaker {
    device: AudioDevice<Callback>,
    ring: HeapProd<Stereo>,
    rate: u32,
}

impl Speaker {
    /// Opens it for `rate` samples a second, with a second of buffer.
    pub fn open(rate: u32) -> Result<Self> {
        // SDL would otherwise swallow Ctrl-C as an event.
        sdl2::hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
        let (ring, consumer) = HeapRb::new(rate as usize).split();
        let spec = AudioSpecDesired {
            freq: Some(rate as i32),
            channels: Some(2),
            samples: Some(DEVICE_SAMPLES),
        };
        let device = sdl2::init()
            .and_then(|sdl| sdl.audio()?.open_playback(None, &spec, |_| Callback(consumer)))
            .map_err(|cause| {
                Error::new(format!("no audio device could be opened ({cause}); `earwitness render` writes a file instead"))
            })?;
        Ok(Self { device, ring, rate })
    }

    /// Queues samples, waiting for room. Sound starts once the ring is full.
    pub fn play(&mut self, mut pcm: &[Stereo]) -> Result<()> {
        loop {
            pcm = &pcm[self.ring.push_slice(pcm)..];
            if pcm.is_empty() {
                return Ok(());
            }
            self.wait()?;
        }
    }

    /// Returns when everything queued has been heard.
    pub fn finish(self) -> Result<()> {
        while !self.ring.is_empty() {
            self.wait()?;
        }
        // The device still holds up to two of its own buffers.
        sleep(Duration::from_secs(2) * DEVICE_SAMPLES.into() / self.rate);
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        match self.device.status() {
            AudioStatus::Stopped => bail!("the audio device has gone away"),
            AudioStatus::Paused => self.device.resume(),
            AudioStatus::Playing => sleep(POLL),
        }
        Ok(())
    }
}
