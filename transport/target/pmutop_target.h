/*
 * Sends the CMSIS Event Recorder's records, and heap figures, to pmutop over a UART, an ITM port or
 * any other byte stream. Freestanding C99: add pmutop_target.c to the firmware's build.
 *
 * Call these functions from one thread, or under a lock. Events may be recorded anywhere meanwhile.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#ifndef PMUTOP_TARGET_H
#define PMUTOP_TARGET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For a heap figure that the firmware does not have. */
#define PMUTOP_UNKNOWN 0xFFFFFFFFu

/* Gets one whole frame of at most 260 bytes, and must send or copy it unchanged before it returns.
 */
typedef void pmutop_write_fn(void *context, const uint8_t *data, size_t size);

/* The members are private. */
struct pmutop {
	const void *recorder_info;
	pmutop_write_fn *write;
	void *context;
	uint32_t next_index, serial;
	uint8_t is_following;
};

/* `recorder_info` is the address of EventRecorderInfo, or NULL to report heaps only. */
void pmutop_init(struct pmutop *pmutop, const void *recorder_info, pmutop_write_fn *write,
		 void *context);

/*
 * Sends the records that are new, and gives their number. Call it after EventRecorderInitialize(),
 * and before the ring runs over; pmutop counts what was overwritten.
 */
uint32_t pmutop_drain(struct pmutop *pmutop);

/* `heap` is any number that tells the firmware's heaps apart. The rest are bytes. */
void pmutop_report_heap(struct pmutop *pmutop, uint32_t heap, uint32_t used, uint32_t peak,
			uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
