/* The song language: reads and carries out one command of a track. */
#include "mp2k.h"

enum {
    WAIT = 0x80,
    FINE = 0xB1, GOTO, PATT, PEND, REPT,
    MEMACC = 0xB9, PRIO, TEMPO, KEYSH, VOICE, VOL, PAN, BEND, BENDR, LFOS, LFODL, MOD, MODT,
    TUNE = 0xC8,
    PORT = 0xCC, XCMD, EOT, TIE,
};

enum {
    X_WAVE = 1, X_TYPE,
    X_ATTACK = 4, X_DECAY, X_SUSTAIN, X_RELEASE, X_ECHO_VOLUME, X_ECHO_LENGTH, X_LENGTH,
    X_PAN_SWEEP, X_WAIT, X_SAMPLE_OFFSET,
};

enum { CENTRE = 64 };

const u8 tick_lengths[49] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
    17, 18, 19, 20, 21, 22, 23, 24, 28, 30, 32, 36, 40, 42, 44, 48, 52,
    54, 56, 60, 64, 66, 68, 72, 76, 78, 80, 84, 88, 90, 92, 96,
};

static u8 next_byte(Track *track)
{
    return *track->cursor++;
}

/* Little-endian and unaligned. */
static u32 next_number(Track *track, u32 bytes)
{
    u32 number = 0;
    for (u32 i = 0; i < bytes; i++)
        number |= (u32)next_byte(track) << 8 * i;
    return number;
}

static void jump_if(Track *track, int taken)
{
    const u8 *target = (const u8 *)next_number(track, 4);
    if (taken)
        track->cursor = target;
}

static void end_track(Track *track)
{
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (channel->status & IN_USE)
            channel->status |= RELEASED;
        unlink_channel(channel);
    }
    track->flags = 0;
}

static void call(Track *track)
{
    if (track->call_depth == MAX_CALL_DEPTH) {
        end_track(track);
        return;
    }
    track->returns[track->call_depth++] = track->cursor + 4;
    jump_if(track, 1);
}

static void repeat(Track *track)
{
    u8 passes = next_byte(track);
    int again = !passes || ++track->repeat_count < passes;
    if (!again)
        track->repeat_count = 0;
    jump_if(track, again);
}

static void access_memory(u8 *memory, Track *track)
{
    u8 operation = next_byte(track);
    u8 *cell = &memory[next_byte(track)];
    u8 operand = next_byte(track);

    /* Operations 3-5 and 12-17 are 0-2 and 6-11 with the operand taken from memory. */
    if ((operation >= 3 && operation <= 5) || (operation >= 12 && operation <= 17)) {
        operation -= operation <= 5 ? 3 : 6;
        operand = memory[operand];
    }
    switch (operation) {
    case 0: *cell = operand; break;
    case 1: *cell += operand; break;
    case 2: *cell -= operand; break;
    case 6: jump_if(track, *cell == operand); break;
    case 7: jump_if(track, *cell != operand); break;
    case 8: jump_if(track, *cell > operand); break;
    case 9: jump_if(track, *cell >= operand); break;
    case 10: jump_if(track, *cell <= operand); break;
    case 11: jump_if(track, *cell < operand); break;
    }
}

/* Waits a tick at a time, by running the same four bytes again. */
static void long_wait(Track *track)
{
    if (track->long_wait_count < next_number(track, 2)) {
        track->long_wait_count++;
        track->cursor -= 4;
        track->wait = 1;
    } else {
        track->long_wait_count = 0;
    }
}

static void run_extended_command(Track *track)
{
    Voice *voice = &track->voice;
    switch (next_byte(track)) {
    case X_WAVE: voice->source = next_number(track, 4); break;
    case X_TYPE: voice->type = next_byte(track); break;
    case X_ATTACK: voice->envelope.attack = next_byte(track); break;
    case X_DECAY: voice->envelope.decay = next_byte(track); break;
    case X_SUSTAIN: voice->envelope.sustain = next_byte(track); break;
    case X_RELEASE: voice->envelope.release = next_byte(track); break;
    case X_ECHO_VOLUME: track->echo_volume = next_byte(track); break;
    case X_ECHO_LENGTH: track->echo_length = next_byte(track); break;
    case X_LENGTH: voice->length = next_byte(track); break;
    case X_PAN_SWEEP: voice->pan_sweep = next_byte(track); break;
    case X_WAIT: long_wait(track); break;
    case X_SAMPLE_OFFSET: track->sample_offset = next_number(track, 4); break;
    default: end_track(track); /* 0 and 3; above 13 the original jumps through junk */
    }
}

static void set_tempo(Player *player, u8 half_bpm)
{
    player->song_tempo = 2 * half_bpm;
    player->tempo = player->song_tempo * player->tempo_scale >> 8;
}

static void set_lfo_target(Track *track, u8 target)
{
    if (track->lfo_target != target)
        track->flags |= VOLUME_DIRTY | PITCH_DIRTY;
    track->lfo_target = target;
}

static void write_port(Track *track)
{
    u8 offset = next_byte(track);
    PSG_PORT(offset) = next_byte(track);
}

/* Returns the dirty flags that the command raises. */
static u8 run_control(u8 command, Player *player, Track *track)
{
    switch (command) {
    case VOL: track->volume = next_byte(track); return VOLUME_DIRTY;
    case PAN: track->pan = next_byte(track) - CENTRE; return VOLUME_DIRTY;
    case KEYSH: track->key_shift = next_byte(track); return PITCH_DIRTY;
    case BEND: track->bend = next_byte(track) - CENTRE; return PITCH_DIRTY;
    case BENDR: track->bend_range = next_byte(track); return PITCH_DIRTY;
    case TUNE: track->tune = next_byte(track) - CENTRE; return PITCH_DIRTY;

    case GOTO: jump_if(track, 1); break;
    case PATT: call(track); break;
    case REPT: repeat(track); break;
    case MEMACC: access_memory(player->memory, track); break;
    case PRIO: track->priority = next_byte(track); break;
    case TEMPO: set_tempo(player, next_byte(track)); break;
    case VOICE: track->voice = player->bank[next_byte(track)]; break;
    case LFODL: track->lfo_delay = next_byte(track); break;
    case MODT: set_lfo_target(track, next_byte(track)); break;
    case PORT: write_port(track); break;
    case XCMD: run_extended_command(track); break;
    case EOT: end_tie(track); break;
    case PEND:
        if (track->call_depth)
            track->cursor = track->returns[--track->call_depth];
        break;
    case LFOS:
        if (!(track->lfo_speed = next_byte(track)))
            reset_lfo(track);
        break;
    case MOD:
        if (!(track->lfo_depth = next_byte(track)))
            reset_lfo(track);
        break;
    default: end_track(track); /* FINE and the unassigned opcodes */
    }
    return 0;
}

void run_command(Player *player, Track *track)
{
    u8 command = *track->cursor < WAIT ? track->running_status : next_byte(track);
    if (command >= VOICE)
        track->running_status = command;

    if (command >= TIE) {
        SOUND_INFO->note_on(command - TIE, player, track);
    } else if (command >= FINE) {
        player->last_command = command - FINE;
        u8 dirty = run_control(command, player, track);
        track->flags |= dirty;
    } else if (command >= WAIT) {
        track->wait = tick_lengths[command - WAIT];
    } else {
        /* An argument with no command before it. The original takes a wait from whatever its
         * linker put ahead of the length table, which no other build can reproduce. */
        end_track(track);
    }
}
