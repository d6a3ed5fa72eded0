/* A stand-in for the MP2K sound driver, Pokémon revision. It is no game's code.
 *
 * The structures have the original's layout, because the harness reads them from RAM. Numbers in
 * comments are hexadecimal offsets. Public names are the ones that decompilations use. */
#ifndef MP2K_H
#define MP2K_H

#include "hardware.h"

/* SoundInfo and each player hold this while free, and one more while in use. */
#define IDENT 0x68736D53u
#define SOUND_INFO (*(SoundInfo **)0x03007FF0)
#define PLAYER_PAUSED 0x80000000u

/* With HACK defined, the driver is changed in the ways that ROM hacks change it. */
#ifdef HACK
enum { PLAYER_COUNT = 2, PCM_CHANNELS = 15, BUFFER_SAMPLES = 0x480 };
#else
enum { PLAYER_COUNT = 2, PCM_CHANNELS = 12, BUFFER_SAMPLES = 0x630 };
#endif

typedef struct Track Track;
typedef struct Channel Channel;
typedef struct Player Player;

typedef struct {
    u16 compressed, flags;
    u32 rate; /* Hz at key 60, times 1024 */
    u32 loop_start, length;
    s8 samples[];
} Wave;

enum { WAVE_LOOPS = 0xC000 };

enum { PCM, SQUARE1, SQUARE2, WAVE, NOISE };

enum {
    VOICE_KIND = 0x07,
    VOICE_FIXED = 0x08,
    VOICE_REVERSE = 0x10,
    VOICE_COMPRESSED = 0x20,
    VOICE_KEY_SPLIT = 0x40,
    VOICE_RHYTHM = 0x80,
};

typedef struct {
    u8 attack, decay, sustain, release;
} Envelope;

typedef struct Voice {
    u8 type, drum_key, length, pan_sweep;
    union {
        u32 source; /* a wave's address, a duty or a noise width */
        const struct Voice *sub_bank;
    };
    union {
        Envelope envelope;
        const u8 *key_map;
    };
} Voice;

typedef struct {
    u8 track_count, unused, priority, reverb;
    const Voice *bank;
    const u8 *tracks[];
} Song;

/* Channel status. The stages count down from attack. */
enum {
    STAGE = 0x03,
    ATTACK = 3,
    DECAY = 2,
    SUSTAIN = 1,
    ECHOING = 0x04,
    LOOPING = 0x10,
    PREPARED = 0x20,
    RELEASED = 0x40,
    STARTING = 0x80,
    IN_USE = STARTING | RELEASED | ECHOING | STAGE,
};

enum { PSG_VOLUME_DIRTY = 1, PSG_PITCH_DIRTY = 2 };

struct Channel {
    u8 status, type, right, left;
    Envelope envelope;
    u8 pitch_key, level; /* 08 */
    union {
        struct { u8 final_right, final_left; }; /* PCM */
        struct { u8 peak, countdown; };         /* PSG */
    };
    u8 echo_volume, echo_length, unused_0e[2];
    u8 gate, written_key, velocity, priority; /* 10 */
    s8 drum_pan;
    u8 unused_15[3];
    union { /* 18 */
        struct { s32 samples_left; u32 fraction; };
        struct { u8 unused_18, sustain_level, nrx4, pan, pan_mask, dirty, length, sweep; };
    };
    u32 frequency; /* 20: Hz for PCM, a register value for the PSG */
    u32 source;
    union {
        u32 position; /* an address, or a sample index in a compressed wave */
        u32 loaded_wave;
    };
    Track *track;
    Channel *previous, *next; /* 30 */
    u32 unused_38, cached_block;
};

enum { VOLUME_DIRTY = 0x03, PITCH_DIRTY = 0x0C, TRACK_FRESH = 0x40, TRACK_LIVE = 0x80 };
enum { VIBRATO, TREMOLO, AUTO_PAN };
enum { MAX_CALL_DEPTH = 3 };

struct Track {
    u8 flags, wait, call_depth, repeat_count, gate, key, velocity, running_status;
    s8 semitones; /* 08 */
    u8 fraction;
    s8 key_shift, api_key_shift, tune;
    u8 api_fraction;
    s8 bend;
    u8 bend_range;
    u8 right, left, volume, api_volume; /* 10 */
    s8 pan, api_pan, lfo_output;
    u8 lfo_depth, lfo_target, lfo_speed, lfo_phase, lfo_delay, lfo_delay_count;
    u8 priority, echo_volume, echo_length;
    Channel *channels; /* 20: newest first */
    Voice voice;
    u8 unused_30[10];
    u16 long_wait_count;
    u32 sample_offset;
    const u8 *cursor; /* 40 */
    const u8 *returns[MAX_CALL_DEPTH];
};

struct Player {
    const Song *song;
    u32 status; /* a bit for each live track, or PLAYER_PAUSED */
    u8 track_count, priority, last_command, check_priority;
    u32 ticks, unused_10[2];
    u8 *memory; /* 18: for MEMACC */
    u16 song_tempo, tempo_scale, tempo, tempo_accumulator;
    u16 fade_interval, fade_countdown, fade_level; /* 24 */
    Track *tracks;
    const Voice *bank; /* 30 */
    volatile u32 ident;
    void (*run_older)(Player *);
    Player *older;
};

enum { CENTRE_PSG = 1 };

typedef struct {
    volatile u32 ident;
    u8 dma_countdown, reverb, channel_count, master_volume;
    u8 rate_index, flags, psg_counter, dma_period, max_lines, unused_0d[3];
    u32 samples_per_frame, rate; /* 10 */
    u32 step_per_hz;             /* 2^23 / rate */
    Channel *psg_channels;
    void (*run_newest)(Player *); /* 20 */
    Player *newest;
    void (*psg_update)(void);
    void (*psg_off)(u32 kind);
    u32 (*psg_pitch)(u32 kind, u8 key, u8 fraction); /* 30 */
    u32 handler_table;                               /* zero: commands are dispatched directly */
    void (*note_on)(u32 length_index, Player *, Track *);
    u32 unused_3c[5];
    Channel channels[PCM_CHANNELS]; /* 50 */
    s8 right[BUFFER_SAMPLES], left[BUFFER_SAMPLES];
} SoundInfo;

_Static_assert(sizeof(Channel) == 0x40 && sizeof(Track) == 0x50, "the original's layout");
_Static_assert(sizeof(Player) == 0x40, "the original's layout");
#ifndef HACK
_Static_assert(sizeof(SoundInfo) == 0xFB0, "the original's layout");
#endif

typedef struct {
    Player *player;
    Track *tracks;
    u16 track_count, check_priority;
} PlayerEntry;

typedef struct {
    const Song *song;
    u16 player, unused;
} SongEntry;

extern const PlayerEntry gMPlayTable[PLAYER_COUNT];
extern const SongEntry gSongTable[];

/* system.c */
void m4aSoundInit(void);
void m4aSoundMode(u32 mode);
void m4aSoundVSync(void);
void SoundMain(void);
void clear_words(void *start, u32 bytes);

/* player.c */
void m4aSongNumStart(u16 number);
void m4aMPlayFadeOut(Player *player, u16 frames_per_step);
void player_open(const PlayerEntry *entry);

/* commands.c */
extern const u8 tick_lengths[49];
void run_command(Player *player, Track *track);

/* notes.c */
void note_on(u32 length_index, Player *player, Track *track);
void end_tie(Track *track);
void unlink_channel(Channel *channel);
void reset_lfo(Track *track);
void update_notes(Track *track);

/* pitch.c */
u32 pcm_pitch(const Wave *wave, u8 key, u8 fraction);
u32 psg_pitch(u32 kind, u8 key, u8 fraction);

/* psg.c */
void psg_init(Channel channels[4]);
void psg_update(void);
void psg_off(u32 kind);

/* mixer.c, which runs from IWRAM */
__attribute__((long_call)) void mix_frame(SoundInfo *info, u32 deadline);

static inline u8 lfo_dirty_flags(const Track *track)
{
    return track->lfo_target == VIBRATO ? PITCH_DIRTY : VOLUME_DIRTY;
}

/* The scanline, counted on past 227 so that it rises from one VBlank to the next. */
static inline u32 current_line(void)
{
    u32 line = VCOUNT;
    return line < VISIBLE_LINES ? line + TOTAL_LINES : line;
}

static inline void copy_mixer(void)
{
    extern u32 mixer_image[], mixer_start[], mixer_end[];
    for (u32 *from = mixer_image, *to = mixer_start; to < mixer_end;)
        *to++ = *from++;
}

#ifdef HACK
extern const SongEntry gEffectTable[];
const SongEntry *find_song(u16 number);
void start_effect(u16 number);
#endif

#endif
