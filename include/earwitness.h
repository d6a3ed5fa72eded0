/* Prints Earwitness traces from C99 or C++. Copy this file into your project; there is nothing to
 * link. The manual is docs/c-header.md. Licence: MIT OR Apache-2.0.
 *
 *     ew_trace trace;
 *     ew_begin(&trace, stdout, "gba", EW_BY_FRAME);
 *     ew_frame(&trace, 12);
 *     ew_note(&trace, 0, 60, 100);
 *     return ew_end(&trace);
 *
 * Names that end in an underscore are private. */
#ifndef EARWITNESS_H
#define EARWITNESS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* What a trace promises: only frames and order, or the exact cycle of each event. */
typedef enum { EW_BY_FRAME, EW_BY_CYCLE } ew_timing;

typedef struct {
    FILE *out;
    int has_frame, has_cycle;
    unsigned long long frame, cycle;
    /* The GBA's sound registers as `ew_gba_registers` left them, by offset from NR10. */
    uint8_t registers[0x40];
} ew_trace;

/* Bytes from 0x80 up pass as they are, so the text must be UTF-8. */
static inline void ew_string_(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else if (byte < 0x20)
            fprintf(out, "\\u%04x", (unsigned)byte);
        else
            fputc(byte, out);
    }
    fputc('"', out);
}

static inline void ew_open_header_(ew_trace *trace, FILE *out, const char *system, ew_timing timing)
{
    memset(trace, 0, sizeof *trace);
    trace->out = out;
    trace->has_frame = timing == EW_BY_FRAME;
    trace->has_cycle = timing == EW_BY_CYCLE;
    fputs("{\"earwitness\":1,\"system\":", out);
    ew_string_(out, system);
    fprintf(out, ",\"timing\":\"%s\"", timing == EW_BY_CYCLE ? "cycle" : "frame");
}

static inline void ew_open_event_(const ew_trace *trace, const char *kind)
{
    fprintf(trace->out, "{\"kind\":\"%s\"", kind);
    if (trace->has_cycle)
        fprintf(trace->out, ",\"t\":%llu", trace->cycle);
    if (trace->has_frame)
        fprintf(trace->out, ",\"frame\":%llu", trace->frame);
}

/* Starts a trace at frame or cycle 0. `system` is "gba", "apple2", "doom" or "redguard". */
static inline void ew_begin(ew_trace *trace, FILE *out, const char *system, ew_timing timing)
{
    ew_open_header_(trace, out, system, timing);
    fputs("}\n", out);
}

/* Starts a trace that is timed by a clock of your own, which counts `cycles` in `seconds`. */
static inline void ew_begin_clock(ew_trace *trace, FILE *out, const char *system,
                                  unsigned long long cycles, unsigned long long seconds)
{
    ew_open_header_(trace, out, system, EW_BY_CYCLE);
    fprintf(out, ",\"clock\":[%llu,%llu]}\n", cycles, seconds);
}

/* Flushes the trace. Returns 0, or 1 if any of it could not be written. */
static inline int ew_end(const ew_trace *trace)
{
    return fflush(trace->out) != 0 || ferror(trace->out);
}

/* Sets the frame of the events that follow. */
static inline void ew_frame(ew_trace *trace, unsigned long long frame)
{
    trace->has_frame = 1;
    trace->frame = frame;
}

/* Sets the cycle of the events that follow, counted from the start. */
static inline void ew_cycle(ew_trace *trace, unsigned long long cycle)
{
    trace->has_cycle = 1;
    trace->cycle = cycle;
}

/* A write of 1, 2 or 4 bytes. As in a store, bits of `value` that do not fit are dropped. */
static inline void ew_write(const ew_trace *trace, uint32_t address, unsigned size, uint32_t value)
{
    if (size < 4)
        value &= ((uint32_t)1 << 8 * size) - 1;
    ew_open_event_(trace, "write");
    fprintf(trace->out, ",\"addr\":%lu,\"size\":%u,\"value\":%lu}\n", (unsigned long)address, size,
            (unsigned long)value);
}

static inline void ew_open_state_(const ew_trace *trace, const char *unit)
{
    ew_open_event_(trace, "state");
    fputs(",\"unit\":", trace->out);
    ew_string_(trace->out, unit);
    fputs(",\"set\":{", trace->out);
}

/* The new value of one field of one unit, such as "envelope" of "pcm0". */
static inline void ew_state(const ew_trace *trace, const char *unit, const char *field,
                            long long value)
{
    ew_open_state_(trace, unit);
    ew_string_(trace->out, field);
    fprintf(trace->out, ":%lld}}\n", value);
}

/* A note starts, or with a velocity of 0 is released. */
static inline void ew_note(const ew_trace *trace, uint8_t track, uint8_t key, uint8_t velocity)
{
    ew_open_event_(trace, "note");
    fprintf(trace->out, ",\"track\":%d,\"key\":%d,\"velocity\":%d}\n", track, key, velocity);
}

/* The Apple II's speaker flips. */
static inline void ew_toggle(const ew_trace *trace)
{
    ew_open_event_(trace, "toggle");
    fputs("}\n", trace->out);
}

#define EW_NO_VALUE (-1)

/* The game's music logic acts. `item` may be NULL, and `value` may be EW_NO_VALUE. */
static inline void ew_cue(const ew_trace *trace, const char *action, const char *item,
                          long long value)
{
    ew_open_event_(trace, "cue");
    fputs(",\"action\":", trace->out);
    ew_string_(trace->out, action);
    if (item) {
        fputs(",\"item\":", trace->out);
        ew_string_(trace->out, item);
    }
    if (value != EW_NO_VALUE)
        fprintf(trace->out, ",\"value\":%lld", value);
    fputs("}\n", trace->out);
}

/* Gives sample `index` of one side as a signed byte. */
typedef int8_t (*ew_sampler_)(const void *side, size_t index);

/* Rounds to the nearest signed byte, and clips. NaN fails every comparison, and so gives 0. */
static inline int8_t ew_round_(double level)
{
    if (level > -128 && level < 127)
        return (int8_t)((int)(level + 128.5) - 128);
    return (int8_t)(level > 0 ? 127 : level < 0 ? -128 : 0);
}

static inline int8_t ew_sample_s8_(const void *side, size_t index)
{
    return ((const int8_t *)side)[index];
}

static inline int8_t ew_sample_s16_(const void *side, size_t index)
{
    return ew_round_(((const int16_t *)side)[2 * index] / 256.0);
}

static inline int8_t ew_sample_float_(const void *side, size_t index)
{
    return ew_round_((double)((const float *)side)[2 * index] * 128);
}

static inline void ew_base64_(FILE *out, ew_sampler_ sampler, const void *side, size_t count)
{
    const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t first = 0; first < count; first += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3 && first + i < count; i++)
            group |= (uint32_t)(uint8_t)sampler(side, first + i) << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            fputc(first + i <= count ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static inline void ew_mix_(const ew_trace *trace, ew_sampler_ sampler, const void *left,
                           const void *right, size_t count, double rate_hz)
{
    const double gba_clock_hz = 16777216;
    /* A rate of 0 would give an infinite period, which no integer can hold. */
    unsigned long period = rate_hz >= 1 ? (unsigned long)(gba_clock_hz / rate_hz + 0.5) : 0;
    ew_open_event_(trace, "mix");
    fprintf(trace->out, ",\"period\":%lu,\"left\":\"", period);
    ew_base64_(trace->out, sampler, left, count);
    fputs("\",\"right\":\"", trace->out);
    ew_base64_(trace->out, sampler, right, count);
    fputs("\"}\n", trace->out);
}

/* What the software mixer produced in this frame, without the PSG: `count` samples a side. */
static inline void ew_mix_s8(const ew_trace *trace, const int8_t *left, const int8_t *right,
                             size_t count, double rate_hz)
{
    ew_mix_(trace, ew_sample_s8_, left, right, count, rate_hz);
}

/* The same from `count` pairs of left and right, in which 32768 is full scale. */
static inline void ew_mix_s16(const ew_trace *trace, const int16_t *pairs, size_t count,
                              double rate_hz)
{
    ew_mix_(trace, ew_sample_s16_, pairs, count ? pairs + 1 : pairs, count, rate_hz);
}

/* The same from `count` pairs of left and right, in which 1.0 is full scale. */
static inline void ew_mix_float(const ew_trace *trace, const float *pairs, size_t count,
                                double rate_hz)
{
    ew_mix_(trace, ew_sample_float_, pairs, count ? pairs + 1 : pairs, count, rate_hz);
}

/* Offsets from NR10. The four channels have eight bytes each, and the shared registers follow. */
enum { EW_CHANNEL_BYTES_ = 8, EW_NRX4_ = 5, EW_NR50_ = 0x20, EW_NR52_ = 0x24, EW_TRIGGER_ = 0x80 };

/* Prints one register if it has changed, or if it has the bit `trigger`, which it then clears. */
static inline void ew_register_(ew_trace *trace, volatile uint8_t *nr10, unsigned offset,
                                unsigned trigger)
{
    uint8_t value = nr10[offset];
    if (value == trace->registers[offset])
        return;
    ew_write(trace, 0x04000060 + offset, 1, value);
    /* The copy never has the trigger bit, so a register that has it always counts as changed. */
    trace->registers[offset] = (uint8_t)(value & ~trigger);
    if (value & trigger)
        nr10[offset] = trace->registers[offset];
}

/* For a port that keeps the GBA's registers in an array. Call it once a frame. It prints a write
 * for each byte of 0x04000060 to 0x0400009F that has changed, and for each NRx4 whose trigger bit
 * is set. It clears that bit, which on the hardware reads as 0.
 *
 * `first` points to NR10, the first sound register, and not to the start of the array. A port with
 * a wider screen may have wider video registers, which move the rest. */
static inline void ew_gba_registers(ew_trace *trace, volatile void *first)
{
    volatile uint8_t *nr10 = (volatile uint8_t *)first;
    /* The chip ignores writes until NR52 turns it on, and a trigger uses what was set before it. */
    ew_register_(trace, nr10, EW_NR52_, 0);
    for (unsigned offset = EW_NR50_; offset < sizeof trace->registers; offset++)
        ew_register_(trace, nr10, offset, 0);
    for (unsigned channel = 0; channel < EW_NR50_; channel += EW_CHANNEL_BYTES_) {
        for (unsigned offset = 0; offset < EW_CHANNEL_BYTES_; offset++)
            if (offset != EW_NRX4_)
                ew_register_(trace, nr10, channel + offset, 0);
        ew_register_(trace, nr10, channel + EW_NRX4_, EW_TRIGGER_);
    }
}

/* Takes note of the array's changes without printing them. Call it after your own PSG has run, if
 * that stores anything there, such as a swept frequency. Those are not the driver's writes. */
static inline void ew_gba_registers_skip(ew_trace *trace, const volatile void *first)
{
    for (unsigned offset = 0; offset < sizeof trace->registers; offset++)
        trace->registers[offset] = ((const volatile uint8_t *)first)[offset];
    for (unsigned channel = 0; channel < EW_NR50_; channel += EW_CHANNEL_BYTES_)
        trace->registers[channel + EW_NRX4_] &= EW_TRIGGER_ - 1;
}

/* The rest of this file prints the state of MP2K, which is also called m4a. */

enum { EW_PLAYERS_ = 32, EW_TRACKS_ = 16, EW_PCM_ = 16, EW_PSG_ = 4 };
/* The most fields that a unit has, which is a track's number. */
enum { EW_FIELDS_ = 51 };

/* One of the port's arrays, so that a pointer into it can be turned into an index. */
typedef struct {
    uintptr_t first;
    size_t stride, count;
} ew_array_;

/* It must start as all zeros, and takes about 115 KiB, so make it static. */
typedef struct {
    /* Gives the cartridge address of what a pointer points to. A value that is no pointer to the
     * port's data, such as a sample's index, must come back as it is. NULL keeps the low 32 bits. */
    uint32_t (*address)(const void *pointer, void *context);
    void *context;
    /* Nonzero prints every field in every frame, and not only those that have changed. */
    int everything;

    const ew_trace *trace_;
    ew_array_ pcm_, psg_, tracks_[EW_PLAYERS_];
    /* The unit that is being printed, and the last value of its next field. */
    char unit_[48];
    int is_open_;
    uint32_t *known_;
    uint32_t known_driver_[EW_FIELDS_], known_memory_[EW_FIELDS_];
    uint32_t known_players_[EW_PLAYERS_][EW_FIELDS_];
    uint32_t known_tracks_[EW_PLAYERS_][EW_TRACKS_][EW_FIELDS_];
    uint32_t known_pcm_[EW_PCM_][EW_FIELDS_], known_psg_[EW_PSG_][EW_FIELDS_];
} ew_mp2k;

static inline ew_array_ ew_array_at_(const void *first, size_t stride, size_t count, size_t most)
{
    ew_array_ array = { (uintptr_t)first, stride, !first ? 0 : count < most ? count : most };
    return array;
}

/* The index of the element at `pointer`, or -1. */
static inline int ew_index_(const ew_array_ *array, const void *pointer)
{
    uintptr_t offset = (uintptr_t)pointer - array->first;
    if (offset >= array->count * array->stride || offset % array->stride)
        return -1;
    return (int)(offset / array->stride);
}

static inline void ew_close_unit_(ew_mp2k *m)
{
    if (m->is_open_)
        fputs("}}\n", m->trace_->out);
    m->is_open_ = 0;
}

/* Starts the unit whose name is `name`, and then `number` unless that is negative. */
static inline void ew_unit_(ew_mp2k *m, uint32_t *known, const char *name, int number)
{
    ew_close_unit_(m);
    m->known_ = known;
    if (number < 0)
        snprintf(m->unit_, sizeof m->unit_, "%s", name);
    else
        snprintf(m->unit_, sizeof m->unit_, "%s%d", name, number);
}

static inline void ew_track_unit_(ew_mp2k *m, size_t player, size_t track)
{
    char name[24];
    snprintf(name, sizeof name, "player%d.track", (int)player);
    ew_unit_(m, m->known_tracks_[player][track], name, (int)track);
}

static inline void ew_field_(ew_mp2k *m, const char *name, long long value)
{
    uint32_t *known = m->known_++;
    if (*known == (uint32_t)value && !m->everything)
        return;
    *known = (uint32_t)value;
    if (m->is_open_)
        fputc(',', m->trace_->out);
    else
        ew_open_state_(m->trace_, m->unit_);
    m->is_open_ = 1;
    fprintf(m->trace_->out, "\"%s\":%lld", name, value);
}

static inline uint32_t ew_address_(const ew_mp2k *m, const void *pointer)
{
    /* A PSG voice keeps its duty or its noise width in a pointer. No host has data that low. */
    if (!m->address || (uintptr_t)pointer < 0x100)
        return (uint32_t)(uintptr_t)pointer;
    return m->address(pointer, m->context);
}

/* Links are numbered as docs/mp2k.md says. One that leads nowhere is all ones, as in our traces. */
static inline int ew_channel_link_(const ew_mp2k *m, const void *channel)
{
    enum { USUAL_PCM = 12 };
    int pcm = ew_index_(&m->pcm_, channel), psg = ew_index_(&m->psg_, channel);
    if (pcm >= 0)
        return 1 + pcm + (pcm < USUAL_PCM ? 0 : (int)EW_PSG_);
    if (psg >= 0)
        return 1 + USUAL_PCM + psg;
    return channel ? 0xFF : 0;
}

static inline int ew_track_link_(const ew_mp2k *m, const void *track)
{
    for (int player = 0; player < EW_PLAYERS_; player++) {
        int index = ew_index_(&m->tracks_[player], track);
        if (index >= 0)
            return 1 + EW_TRACKS_ * player + index;
    }
    return track ? 0xFFFF : 0;
}

static inline uint32_t ew_little_endian_(const uint8_t *bytes, size_t count)
{
    uint32_t value = 0;
    while (count--)
        value = value << 8 | bytes[count];
    return value;
}

/* A key split keeps the pointer to its key map where other voices have their four envelope bytes.
 * A wider pointer fits too, since the pointer that comes before them aligns the structure. */
static inline void ew_envelope_(ew_mp2k *m, unsigned voice_type, const void *attack)
{
    enum { KEY_SPLIT = 0x40 };
    const char *names[] = { "voice_attack", "voice_decay", "voice_sustain", "voice_release" };
    uint32_t bytes = ew_little_endian_((const uint8_t *)attack, 4);
    if (voice_type & KEY_SPLIT) {
        const void *key_map;
        memcpy(&key_map, attack, sizeof key_map);
        bytes = ew_address_(m, key_map);
    }
    for (int i = 0; i < 4; i++)
        ew_field_(m, names[i], bytes >> 8 * i & 0xFF);
}

static inline void ew_memory_(ew_mp2k *m, const uint8_t *memory)
{
    ew_unit_(m, m->known_memory_, "memory", -1);
    for (int i = 0; memory && i < 16; i++) {
        char name[16];
        snprintf(name, sizeof name, "byte%d", i);
        ew_field_(m, name, memory[i]);
    }
}

/* The counter of a track's long wait. pokeruby and older trees of the others call it unk_3A. */
#ifndef EW_MP2K_WAIT_MEMBER
#define EW_MP2K_WAIT_MEMBER timer
#endif

/* Picks a member's name: pret's, or that of SAT-R/sa2, which has renamed the structures. */
#ifdef EW_MP2K_SA2_NAMES
#define EW_NAME_(pret, sa2) sa2
#else
#define EW_NAME_(pret, sa2) pret
#endif

/* The cast gives each field the original's width and sign, whatever the port has declared. */
#define EW_VALUE_(m, name, type, value) ew_field_(m, name, (type)(value))
#define EW_MEMBER_(m, s, name, type, pret, sa2) EW_VALUE_(m, name, type, (s).EW_NAME_(pret, sa2))
#define EW_POINTER_(m, s, name, convert, pret, sa2)                                                \
    ew_field_(m, name, convert(m, (s).EW_NAME_(pret, sa2)))

#define EW_DRIVER_(m, s)                                                                           \
    EW_MEMBER_(m, s, "dma_countdown", uint8_t, pcmDmaCounter, dmaCounter);                         \
    EW_MEMBER_(m, s, "reverb", uint8_t, reverb, reverb);                                           \
    EW_MEMBER_(m, s, "channel_count", uint8_t, maxChans, numChans);                                \
    EW_MEMBER_(m, s, "master_volume", uint8_t, masterVolume, masterVol);                           \
    EW_MEMBER_(m, s, "psg_counter", uint8_t, c15, cgbCounter15)

#define EW_PLAYER_(m, s)                                                                           \
    EW_POINTER_(m, s, "song", ew_address_, songHeader, songHeader);                                \
    EW_POINTER_(m, s, "bank", ew_address_, tone, voicegroup);                                      \
    EW_MEMBER_(m, s, "priority", uint8_t, priority, priority);                                     \
    EW_MEMBER_(m, s, "song_tempo", uint16_t, tempoD, tempoRawBPM);                                 \
    EW_MEMBER_(m, s, "tempo_scale", uint16_t, tempoU, tempoScale);                                 \
    EW_MEMBER_(m, s, "tempo", uint16_t, tempoI, tempoInterval);                                    \
    EW_MEMBER_(m, s, "tempo_sum", uint16_t, tempoC, tempoCounter);                                 \
    EW_MEMBER_(m, s, "ticks", uint32_t, clock, clock);                                             \
    EW_MEMBER_(m, s, "fade_interval", uint16_t, fadeOI, fadeInterval);                             \
    EW_MEMBER_(m, s, "fade_countdown", uint16_t, fadeOC, fadeCounter);                             \
    EW_MEMBER_(m, s, "fade_level", uint16_t, fadeOV, fadeOV);                                      \
    /* A player with no tracks is never opened, and traces show it as paused. */                   \
    EW_VALUE_(m, "status", uint32_t, (s).trackCount ? (s).status : 0x80000000u)

#define EW_VOICE_(m, s)                                                                            \
    EW_MEMBER_(m, s, "voice_type", uint8_t, type, type);                                           \
    EW_MEMBER_(m, s, "voice_key", uint8_t, key, drumKey);                                          \
    EW_MEMBER_(m, s, "voice_length", uint8_t, length, cgbLength);                                  \
    EW_MEMBER_(m, s, "voice_pan_sweep", uint8_t, pan_sweep, pan_sweep);                            \
    EW_POINTER_(m, s, "voice_wave", ew_address_, wav, data.sound.wav);                             \
    ew_envelope_(m, (s).type, &(s).EW_NAME_(attack, data.sound.attack))

#define EW_TRACK_(m, s)                                                                            \
    EW_POINTER_(m, s, "cursor", ew_address_, cmdPtr, cmdPtr);                                      \
    EW_MEMBER_(m, s, "wait", uint8_t, wait, wait);                                                 \
    EW_MEMBER_(m, s, "running_command", uint8_t, runningStatus, runningStatus);                    \
    EW_MEMBER_(m, s, "pattern_depth", uint8_t, patternLevel, patternLevel);                        \
    EW_POINTER_(m, s, "return_0", ew_address_, patternStack[0], patternStack[0]);                  \
    EW_POINTER_(m, s, "return_1", ew_address_, patternStack[1], patternStack[1]);                  \
    EW_POINTER_(m, s, "return_2", ew_address_, patternStack[2], patternStack[2]);                  \
    EW_MEMBER_(m, s, "repeat_count", uint8_t, repN, repeatCount);                                  \
    EW_MEMBER_(m, s, "long_wait_count", uint16_t, EW_MP2K_WAIT_MEMBER, unk_3A);                    \
    EW_MEMBER_(m, s, "key", uint8_t, key, key);                                                    \
    EW_MEMBER_(m, s, "velocity", uint8_t, velocity, velocity);                                     \
    EW_MEMBER_(m, s, "gate", uint8_t, gateTime, gateTime);                                         \
    EW_MEMBER_(m, s, "priority", uint8_t, priority, priority);                                     \
    EW_VOICE_(m, (s).EW_NAME_(tone, voicegroup));                                                  \
    ew_field_(m, "spare_0", ew_little_endian_((s).gap, 4));                                        \
    ew_field_(m, "spare_1", ew_little_endian_((s).gap + 4, 4));                                    \
    ew_field_(m, "spare_2", ew_little_endian_((s).gap + 8, 2));                                    \
    EW_MEMBER_(m, s, "sample_offset", uint32_t, unk_3C, unk_3C);                                   \
    EW_MEMBER_(m, s, "echo_volume", uint8_t, pseudoEchoVolume, echoVolume);                        \
    EW_MEMBER_(m, s, "echo_length", uint8_t, pseudoEchoLength, echoLength);                        \
    EW_MEMBER_(m, s, "key_shift", int8_t, keyShift, keyShift);                                     \
    EW_MEMBER_(m, s, "api_key_shift", int8_t, keyShiftX, keyShiftPublic);                          \
    EW_MEMBER_(m, s, "tune", int8_t, tune, tune);                                                  \
    EW_MEMBER_(m, s, "api_fine", uint8_t, pitX, pitchPublic);                                      \
    EW_MEMBER_(m, s, "bend", int8_t, bend, bend);                                                  \
    EW_MEMBER_(m, s, "bend_range", uint8_t, bendRange, bendRange);                                 \
    EW_MEMBER_(m, s, "volume", uint8_t, vol, vol);                                                 \
    EW_MEMBER_(m, s, "api_volume", uint8_t, volX, volPublic);                                      \
    EW_MEMBER_(m, s, "pan", int8_t, pan, pan);                                                     \
    EW_MEMBER_(m, s, "api_pan", int8_t, panX, panPublic);                                          \
    EW_MEMBER_(m, s, "lfo_depth", uint8_t, mod, modDepth);                                         \
    EW_MEMBER_(m, s, "lfo_target", uint8_t, modT, modType);                                        \
    EW_MEMBER_(m, s, "lfo_speed", uint8_t, lfoSpeed, lfoSpeed);                                    \
    EW_MEMBER_(m, s, "lfo_delay", uint8_t, lfoDelay, lfoDelay);                                    \
    EW_MEMBER_(m, s, "lfo_delay_count", uint8_t, lfoDelayC, lfoDelayCounter);                      \
    EW_MEMBER_(m, s, "lfo_phase", uint8_t, lfoSpeedC, lfoSpeedCounter);                            \
    EW_MEMBER_(m, s, "lfo_output", int8_t, modM, modCalculated);                                   \
    EW_MEMBER_(m, s, "flags", uint8_t, flags, status);                                             \
    EW_MEMBER_(m, s, "pitch_semitones", int8_t, keyM, keyShiftCalculated);                         \
    EW_MEMBER_(m, s, "pitch_fraction", uint8_t, pitM, pitchCalculated);                            \
    EW_MEMBER_(m, s, "right", uint8_t, volMR, volRightCalculated);                                 \
    EW_MEMBER_(m, s, "left", uint8_t, volML, volLeftCalculated);                                   \
    EW_POINTER_(m, s, "newest_channel", ew_channel_link_, chan, chan)

/* What PCM and PSG channels share. In sa2 both halves of the union start alike. */
#define EW_CHANNEL_(m, s)                                                                          \
    EW_POINTER_(m, s, "track", ew_track_link_, track, track);                                      \
    EW_MEMBER_(m, s, "written_key", uint8_t, midiKey, data.sound.untransposedKey);                 \
    EW_MEMBER_(m, s, "key", uint8_t, key, data.sound.key);                                         \
    EW_MEMBER_(m, s, "velocity", uint8_t, velocity, data.sound.velocity);                          \
    EW_MEMBER_(m, s, "priority", uint8_t, priority, data.sound.priority);                          \
    EW_MEMBER_(m, s, "voice_type", uint8_t, type, type);                                           \
    EW_MEMBER_(m, s, "attack", uint8_t, attack, data.sound.attack);                                \
    EW_MEMBER_(m, s, "decay", uint8_t, decay, data.sound.decay);                                   \
    EW_MEMBER_(m, s, "sustain", uint8_t, sustain, data.sound.sustain);                             \
    EW_MEMBER_(m, s, "release", uint8_t, release, data.sound.release);                             \
    EW_MEMBER_(m, s, "echo_volume", uint8_t, pseudoEchoVolume, data.sound.echoVol);                \
    EW_MEMBER_(m, s, "echo_length", uint8_t, pseudoEchoLength, data.sound.echoLen);                \
    EW_MEMBER_(m, s, "drum_pan", int8_t, rhythmPan, data.sound.rhythmPan);                         \
    EW_MEMBER_(m, s, "gate", uint8_t, gateTime, data.sound.gateTime);                              \
    EW_MEMBER_(m, s, "right", uint8_t, rightVolume, rightVol);                                     \
    EW_MEMBER_(m, s, "left", uint8_t, leftVolume, leftVol);                                        \
    EW_MEMBER_(m, s, "frequency", uint32_t, frequency, data.sound.freq);                           \
    EW_MEMBER_(m, s, "status", uint8_t, statusFlags, status);                                      \
    EW_MEMBER_(m, s, "envelope", uint8_t, envelopeVolume, data.sound.envelopeVol);                 \
    EW_POINTER_(m, s, "newer", ew_channel_link_, prevChannelPointer, prev);                        \
    EW_POINTER_(m, s, "older", ew_channel_link_, nextChannelPointer, next)

#define EW_PCM_CHANNEL_(m, s)                                                                      \
    EW_CHANNEL_(m, s);                                                                             \
    EW_POINTER_(m, s, "wave", ew_address_, wav, wav);                                              \
    EW_MEMBER_(m, s, "right_gain", uint8_t, envelopeVolumeRight, data.sound.envelopeVolR);         \
    EW_MEMBER_(m, s, "left_gain", uint8_t, envelopeVolumeLeft, data.sound.envelopeVolL);           \
    EW_MEMBER_(m, s, "fraction", uint32_t, fw, data.sound.fw);                                     \
    EW_MEMBER_(m, s, "samples_left", int32_t, count, data.sound.ct);                               \
    EW_POINTER_(m, s, "position", ew_address_, currentPointer, current);                           \
    EW_VALUE_(m, "decoded_block", uint32_t,                                                        \
              EW_NAME_((s).xpi | (uint32_t)(s).xpc << 16, (s).blockCount))

#define EW_PSG_CHANNEL_(m, s)                                                                      \
    EW_CHANNEL_(m, s);                                                                             \
    EW_POINTER_(m, s, "wave", ew_address_, wavePointer, wav);                                      \
    EW_MEMBER_(m, s, "length", uint8_t, length, data.cgb.length);                                  \
    EW_MEMBER_(m, s, "sweep", uint8_t, sweep, data.cgb.sweep);                                     \
    EW_MEMBER_(m, s, "peak", uint8_t, envelopeGoal, data.cgb.envelopeGoal);                        \
    EW_MEMBER_(m, s, "sustain_level", uint8_t, sustainGoal, data.cgb.sustainGoal);                 \
    EW_MEMBER_(m, s, "pan_bits", uint8_t, pan, data.cgb.pan);                                      \
    EW_MEMBER_(m, s, "step_countdown", uint8_t, envelopeCounter, data.cgb.envelopeCtr);            \
    EW_MEMBER_(m, s, "control", uint8_t, n4, data.cgb.nrx4);                                       \
    EW_MEMBER_(m, s, "dirty", uint8_t, modify, data.cgb.cgbStatus);                                \
    EW_POINTER_(m, s, "loaded_wave", ew_address_, currentPointer, current)

/* Prints the driver's state. Call it after the song start, and after each call of the main routine.
 *
 *     EW_MP2K_STATE(&trace, &mp2k, &gSoundInfo, gMPlayTable, NUM_MUSIC_PLAYERS);
 *
 * Entry n of `table` has a member `info`, which points to player n. This is a macro because the
 * types are the port's own, and it evaluates `sound` and `table` many times. */
#define EW_MP2K_STATE(trace, mp2k, sound, table, player_count)                                     \
    do {                                                                                           \
        ew_mp2k *ew_m_ = (mp2k);                                                                   \
        size_t ew_players_ = (size_t)(player_count), ew_i_, ew_j_;                                 \
        if (ew_players_ > EW_PLAYERS_)                                                             \
            ew_players_ = EW_PLAYERS_;                                                             \
        ew_m_->trace_ = (trace);                                                                   \
        ew_m_->pcm_ = ew_array_at_((sound)->chans, sizeof *(sound)->chans,                         \
                                   sizeof(sound)->chans / sizeof *(sound)->chans, EW_PCM_);        \
        ew_m_->psg_ =                                                                              \
            ew_array_at_((sound)->cgbChans, sizeof *(sound)->cgbChans, EW_PSG_, EW_PSG_);          \
        ew_unit_(ew_m_, ew_m_->known_driver_, "driver", -1);                                       \
        EW_DRIVER_(ew_m_, *(sound));                                                               \
        for (ew_i_ = 0; ew_i_ < ew_players_; ew_i_++) {                                            \
            ew_m_->tracks_[ew_i_] =                                                                \
                ew_array_at_((table)[ew_i_].info->tracks, sizeof *(table)[ew_i_].info->tracks,     \
                             (table)[ew_i_].info->trackCount, EW_TRACKS_);                         \
            ew_unit_(ew_m_, ew_m_->known_players_[ew_i_], "player", (int)ew_i_);                   \
            EW_PLAYER_(ew_m_, *(table)[ew_i_].info);                                               \
            for (ew_j_ = 0; ew_j_ < ew_m_->tracks_[ew_i_].count; ew_j_++) {                        \
                ew_track_unit_(ew_m_, ew_i_, ew_j_);                                               \
                EW_TRACK_(ew_m_, (table)[ew_i_].info->tracks[ew_j_]);                              \
            }                                                                                      \
        }                                                                                          \
        ew_memory_(ew_m_, ew_players_ ? (table)[0].info->memAccArea : NULL);                       \
        for (ew_i_ = 0; ew_i_ < ew_m_->pcm_.count; ew_i_++) {                                      \
            ew_unit_(ew_m_, ew_m_->known_pcm_[ew_i_], "pcm", (int)ew_i_);                          \
            EW_PCM_CHANNEL_(ew_m_, (sound)->chans[ew_i_]);                                         \
        }                                                                                          \
        for (ew_i_ = 0; ew_i_ < ew_m_->psg_.count; ew_i_++) {                                      \
            ew_unit_(ew_m_, ew_m_->known_psg_[ew_i_], "psg", (int)ew_i_ + 1);                      \
            EW_PSG_CHANNEL_(ew_m_, (sound)->cgbChans[ew_i_]);                                      \
        }                                                                                          \
        ew_close_unit_(ew_m_);                                                                     \
    } while (0)

#endif
