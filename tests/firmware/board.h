/* The little that the test firmware needs of QEMU's mps3-an547. */
#ifndef PMUTOP_TESTS_FIRMWARE_BOARD_H
#define PMUTOP_TESTS_FIRMWARE_BOARD_H

#include <stddef.h>
#include <stdint.h>

#define BOARD_HZ 32000000
#define BOARD_TICK_CYCLES (BOARD_HZ / 100)

void board_write(void *context, const uint8_t *data, size_t size);
/* Sleeps until the next tick. */
void board_wait(void);

#endif
