/* From a key and 256ths of a semitone to a frequency. Built as ARM code, for its long multiply. */
#include "mp2k.h"

/* round(2^(31 + n/12)) */
static const u32 pcm_octave[12] = {
    2147483648u, 2275179671u, 2410468894u, 2553802834u, 2705659852u, 2866546760u,
    3037000500u, 3217589947u, 3408917802u, 3611622603u, 3826380858u, 4053909305u,
};

/* round(-131072 / Hz), from the C at 65.40639 Hz upward */
static const short psg_octave[12] = {
    -2004, -1891, -1785, -1685, -1591, -1501, -1417, -1337, -1262, -1192, -1125, -1062,
};

static u32 high_product(u32 a, u32 b)
{
    return (unsigned long long)a * b >> 32;
}

static u32 pcm_ratio(u32 key)
{
    return pcm_octave[key % 12] >> (14 - key / 12);
}

u32 pcm_pitch(const Wave *wave, u8 key, u8 fraction)
{
    if (key > 178) {
        key = 178;
        fraction = 255;
    }
    u32 low = pcm_ratio(key), high = pcm_ratio(key + 1);
    return high_product(wave->rate, low + high_product(high - low, (u32)fraction << 24));
}

static s32 psg_period(u32 step)
{
    return psg_octave[step % 12] >> step / 12;
}

/* NR43: `SSSS -DDD` (shift, divisor), four keys to the octave. */
static u32 noise_pitch(u32 key)
{
    u32 step = key < 21 ? 0 : key > 80 ? 59 : key - 21;
    return step < 56 ? (13 - step / 4) << 4 | (7 - step % 4) : 59 - step;
}

u32 psg_pitch(u32 kind, u8 key, u8 fraction)
{
    if (kind == NOISE)
        return noise_pitch(key);
    if (key < 36) {
        key = 36;
        fraction = 0;
    } else if (key > 166) {
        key = 166;
        fraction = 255;
    }
    s32 low = psg_period(key - 36), high = psg_period(key - 35);
    return 2048 + low + (fraction * (high - low) >> 8);
}
