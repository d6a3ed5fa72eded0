//! Playback: a lock-free ring between the engine's thread and SDL2's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::sleep;
use std::time::Duration;

use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};
use sdl2::audio::{AudioCallback, AudioDevice, AudioSpecDesired, AudioStatus};

use super::Stereo;
use crate::error::{Error, Result, bail};

const DEVICE_SAMPLES: u16 = 1024;
const POLL: Duration = Duration::from_millis(5);

#[derive(Default)]
struct UnderrunCounter {
    /// Whether more samples are expected. Only then does an empty ring count as an underrun.
    is_expected: AtomicBool,
    underruns: AtomicU64,
}

struct Callback {
    ring: HeapCons<Stereo>,
    counter: Arc<UnderrunCounter>,
}

impl AudioCallback for Callback {
    type Channel = i16;

    /// Runs on SDL's audio thread, so it neither locks nor allocates.
    fn callback(&mut self, output: &mut [i16]) {
        let output = output.as_chunks_mut().0;
        let filled = self.ring.pop_slice(output);
        output[filled..].fill([0; 2]);
        if filled < output.len() && self.counter.is_expected.load(Relaxed) {
            self.counter.underruns.fetch_add(1, Relaxed);
        }
    }
}

/// The default audio device.
pub struct AudioOutput {
    device: AudioDevice<Callback>,
    ring: HeapProd<Stereo>,
    counter: Arc<UnderrunCounter>,
    rate: u32,
}

impl AudioOutput {
    /// Opens the device at `rate` samples a second, with a queue that holds `buffer` of sound.
    pub fn open(rate: u32, buffer: Duration) -> Result<Self> {
        // SDL would otherwise swallow Ctrl-C as an event.
        sdl2::hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
        let samples = (buffer.as_secs_f64() * f64::from(rate)) as usize;
        let (ring, consumer) = HeapRb::new(samples.max(2 * usize::from(DEVICE_SAMPLES))).split();
        let counter = Arc::<UnderrunCounter>::default();
        let spec = AudioSpecDesired {
            freq: Some(rate as i32),
            channels: Some(2),
            samples: Some(DEVICE_SAMPLES),
        };
        let device = sdl2::init()
            .and_then(|sdl| sdl.audio()?.open_playback(None, &spec, |_| Callback { ring: consumer, counter: counter.clone() }))
            .map_err(|cause| {
                Error::new(format!("no audio device could be opened ({cause}); `earwitness render` writes a file instead"))
            })?;
        Ok(Self { device, ring, counter, rate })
    }

    /// Queues the samples for which there is room, and returns their number.
    pub fn offer(&mut self, pcm: &[Stereo]) -> usize {
        self.ring.push_slice(pcm)
    }

    /// Returns the number of samples that the device has not yet taken.
    pub fn queued(&self) -> usize {
        self.ring.occupied_len()
    }

    /// Says whether more samples are due. If not, running out of them is no underrun.
    pub fn expect_more(&self, is_expected: bool) {
        self.counter.is_expected.store(is_expected, Relaxed);
    }

    /// Returns how often the device has asked for samples that were expected but not yet queued.
    pub fn underruns(&self) -> u64 {
        self.counter.underruns.load(Relaxed)
    }

    /// Stops the sound, and keeps what is queued.
    pub fn pause(&self) {
        self.device.pause();
    }

    /// Stops the sound, and forgets what is queued.
    pub fn clear(&mut self) {
        self.pause();
        self.device.lock().ring.clear();
    }

    /// Queues samples, waiting for room. Sound starts once the ring is full.
    pub fn play(&mut self, mut pcm: &[Stereo]) -> Result<()> {
        loop {
            pcm = &pcm[self.offer(pcm)..];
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

    /// Starts the sound, or lets a few milliseconds of it pass.
    pub fn wait(&self) -> Result<()> {
        match self.device.status() {
            AudioStatus::Stopped => bail!("the audio device has gone away"),
            AudioStatus::Paused => self.device.resume(),
            AudioStatus::Playing => sleep(POLL),
        }
        Ok(())
    }
}
