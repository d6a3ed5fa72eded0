/* The GBA registers that a sound driver touches. Access widths are part of the trace. */
#ifndef HARDWARE_H
#define HARDWARE_H

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef signed char s8;
typedef int s32;

#define IO8(offset) (*(volatile u8 *)(0x04000000 + (offset)))
#define IO16(offset) (*(volatile u16 *)(0x04000000 + (offset)))
#define IO32(offset) (*(volatile u32 *)(0x04000000 + (offset)))

#define VCOUNT IO8(0x006)
#define PSG_PORT(offset) IO8(0x060 + (offset))
#define SOUNDCNT_L IO16(0x080)
#define NR50 IO8(0x080)
#define NR51 IO8(0x081)
#define SOUNDCNT_H IO16(0x082)
#define SOUNDCNT_X IO16(0x084)
#define SOUNDBIAS_H IO8(0x089)
#define WAVE_RAM(word) IO32(0x090 + 4 * (word))
#define FIFO_A_ADDRESS 0x040000A0
#define FIFO_B_ADDRESS 0x040000A4
#define DMA_SOURCE(n) IO32(0x0B0 + 12 * (n))
#define DMA_DESTINATION(n) IO32(0x0B4 + 12 * (n))
#define DMA_COUNT_CONTROL(n) IO32(0x0B8 + 12 * (n))
#define DMA_CONTROL(n) IO16(0x0BA + 12 * (n))
#define TIMER0_RELOAD IO16(0x100)
#define TIMER0_CONTROL IO16(0x102)
#define WAITCNT IO16(0x204)

enum { VISIBLE_LINES = 160, TOTAL_LINES = 228, CYCLES_PER_FRAME = 280896 };

#endif
