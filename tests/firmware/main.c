/* Allocates once. Then at each tick it records a number and a made-up inference, and sends them. */
#include "tests/firmware/board.h"
#include "tests/firmware/ring_writer.h"
#include "transport/target/pmutop_target.h"

#include <malloc.h>
#include <stdlib.h>

#define SLOT_COUNT 4096
#define COUNTED_ID 0x0A01
#define SAMPLE_ID 0x0000
#define HEAP_SIZE 65536

/* No driver has this numbering, so pmutop can know it only from the debug information. */
enum ethosu_pmu_event_type {
	ETHOSU_PMU_NO_EVENT,
	ETHOSU_PMU_CYCLE,
	ETHOSU_PMU_NPU_ACTIVE,
	ETHOSU_PMU_NPU_IDLE,
	ETHOSU_PMU_ONLY_IN_THIS_FIRMWARE,
	ETHOSU_PMU_SENTINEL,
};

static volatile uint32_t slots[4 * SLOT_COUNT];
static volatile struct writer_status status;
static void *volatile blocks[4];

const struct ring_writer EventRecorderInfo = { 1, 0, 0x0101, SLOT_COUNT, slots, NULL, &status, 0 };

static uint32_t allocate(void)
{
	blocks[0] = malloc(1000);
	blocks[1] = malloc(2000);
	blocks[2] = malloc(3000);
	blocks[3] = malloc(40);
	free(blocks[1]);
	/* NOLINTNEXTLINE(clang-diagnostic-deprecated-declarations): only in glibc */
	return (uint32_t)mallinfo().uordblks;
}

static void record_inference(uint32_t timestamp)
{
	const enum ethosu_pmu_event_type unusual = ETHOSU_PMU_ONLY_IN_THIS_FIRMWARE;
	const uint32_t sample[6][2] = {
		{ 10000, 0 }, { 256, 0 }, { ETHOSU_PMU_NPU_ACTIVE, 9000 }, { unusual, 4000 }
	};

	writer_record_pairs(&EventRecorderInfo, timestamp, SAMPLE_ID, sample, 6);
}

int main(void)
{
	static const uint8_t text[] = "text between frames\r\n";
	const uint32_t used = allocate();
	struct pmutop pmutop;

	writer_initialise(&EventRecorderInfo, BOARD_HZ);
	pmutop_init(&pmutop, &EventRecorderInfo, board_write, NULL);
	for (uint32_t tick = 0;; tick++) {
		const uint32_t timestamp = (tick + 1) * BOARD_TICK_CYCLES;

		writer_record2(&EventRecorderInfo, timestamp, COUNTED_ID, 0x80000000 | tick, tick);
		record_inference(timestamp);
		board_write(NULL, text, sizeof(text) - 1);
		pmutop_drain(&pmutop);
		pmutop_report_heap(&pmutop, 0, used, PMUTOP_UNKNOWN, HEAP_SIZE);
		board_wait();
	}
}
