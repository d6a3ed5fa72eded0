/* The start-up code and the song lookup of hack.gba. Booted, it treats its driver as an unruly GSF might. */
#include "../driver/mp2k.h"

enum { SECOND_SONG_FRAME = 20, FADE_FRAME = 40, MEDDLING_FRAME = 120 };

/* Far from the song start, so that the two tables' addresses are not side by side. */
const SongEntry *find_song(u16 number)
{
    return &gSongTable[number];
}

int main(void)
{
    Player *player = gMPlayTable[0].player;
    copy_mixer();
    SOUNDBIAS_H = 0x02;
    m4aSoundInit();
    m4aSoundMode(0x0004E000); /* 13379 Hz and master volume 14 */
    NR50 = 0x55;
    m4aSongNumStart(1);
    for (u32 frame = 0;; frame++) {
        if (frame == SECOND_SONG_FRAME)
            start_effect(0);
        if (frame == FADE_FRAME)
            m4aMPlayFadeOut(player, 8);
        if (frame == MEDDLING_FRAME)
            player->tempo_scale = 1;
        SoundMain();
        while (VCOUNT == VISIBLE_LINES) {}
        while (VCOUNT != VISIBLE_LINES) {}
        m4aSoundVSync();
    }
}
