/* The game's controls on a playing song. `mask` has a bit for each track. */
#include "mp2k.h"

#define FOR_EACH_TRACK                                                                             \
    if (player->ident == IDENT)                                                                    \
        for (Track *track = player->tracks; track < player->tracks + player->track_count;          \
             track++, mask >>= 1)                                                                  \
            if (mask & 1 && track->flags & TRACK_LIVE)

/* 0x100 is the song's own tempo. */
void m4aMPlayTempoControl(Player *player, u16 scale)
{
    if (player->ident != IDENT)
        return;
    player->tempo_scale = scale;
    player->tempo = player->song_tempo * scale >> 8;
}

/* 0x100 is full volume. */
void m4aMPlayVolumeControl(Player *player, u16 mask, u16 volume)
{
    FOR_EACH_TRACK {
        track->api_volume = volume / 4;
        track->flags |= VOLUME_DIRTY;
    }
}

/* In 1/256 semitone. */
void m4aMPlayPitchControl(Player *player, u16 mask, int pitch)
{
    FOR_EACH_TRACK {
        track->api_key_shift = pitch >> 8;
        track->api_fraction = pitch;
        track->flags |= PITCH_DIRTY;
    }
}

void m4aMPlayPanpotControl(Player *player, u16 mask, s8 pan)
{
    FOR_EACH_TRACK {
        track->api_pan = pan;
        track->flags |= VOLUME_DIRTY;
    }
}

void m4aMPlayModDepthSet(Player *player, u16 mask, u8 depth)
{
    FOR_EACH_TRACK {
        if (!(track->lfo_depth = depth))
            reset_lfo(track);
    }
}

void m4aMPlayLFOSpeedSet(Player *player, u16 mask, u8 speed)
{
    FOR_EACH_TRACK {
        if (!(track->lfo_speed = speed))
            reset_lfo(track);
    }
}
