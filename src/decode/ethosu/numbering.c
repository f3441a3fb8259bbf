#include "config.h"

#include "src/decode/ethosu/numbering.h"

#include "src/base/text.h"

#include <stdio.h>

static bool same_name(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_u85_table(const struct pmu_table *table)
{
	return table->count > pmu_tables[NUMBERING_U55].count;
}

static bool shows_u85(const struct pmu_reading *reading)
{
	for (size_t i = 0; i < reading->slot_count; i++)
		if (!reading->slots[i].name && !reading->has_registers &&
		    reading->slots[i].event >= pmu_tables[NUMBERING_U55].count)
			return true;
	return reading->has_registers && reading->slot_count == PMU_SLOTS_MAX;
}

void numbering_observe(struct numbering *numbering, const struct pmu_reading *reading)
{
	struct feed *feed = numbering->feed;
	const struct pmu_table *table = feed->setup->npu.table;
	const bool is_u85 = shows_u85(reading);

	if (!table) {
		feed->facts.npu = is_u85 ? NPU_U85 : feed->facts.npu;
		table = &pmu_tables[feed->facts.npu == NPU_U85 ? NUMBERING_U85 : NUMBERING_U55];
	} else if (is_u85 && !is_u85_table(table) && feed->facts.npu != NPU_U85) {
		feed_warn_once(feed, "these samples come from an Ethos-U85, but their events are "
				     "named as for another NPU; give --npu u85");
	}
	if (table == numbering->table)
		return;
	numbering->table = table;
	memset(numbering->counters, 0, sizeof(numbering->counters));
	if (feed->facts.npu == NPU_UNKNOWN)
		text_copy(feed->facts.system, sizeof(feed->facts.system), "Ethos-U55/65");
}

/* The U55's numbering changed before the block dialect came, the U85's after. */
static void admit_guess(struct numbering *numbering, uint32_t event, bool is_block)
{
	struct feed *feed = numbering->feed;
	const bool is_u85 = is_u85_table(numbering->table);
	const struct pmu_table *older =
		&pmu_tables[is_u85 ? NUMBERING_U85_24_05 : NUMBERING_U55_21_05];
	const char *name = pmu_table_event(numbering->table, event);
	const char *older_name = pmu_table_event(older, event);

	if (feed->setup->numbering_is_settled || (is_block && !is_u85) ||
	    same_name(name, older_name))
		return;
	text_copy(feed->facts.numbering, sizeof(feed->facts.numbering), numbering->table->name);
	feed_warn_once(
		feed,
		"the event numbering is a guess: %u is taken as %s (--npu %s) but would be %s "
		"with --npu %s; --npu or --elf settles it",
		event, name ? name : "unknown", numbering->table->name,
		older_name ? older_name : "unknown", older->name);
}

const struct counter *numbering_counter(struct numbering *numbering, const struct pmu_slot *slot,
					bool is_block)
{
	char by_number[24];

	if (slot->name)
		return feed_npu_counter(numbering->feed, slot->name);
	if (slot->event == 0)
		return NULL;
	if (slot->event < EVENT_INDEX_LIMIT && numbering->counters[slot->event])
		return numbering->counters[slot->event];

	const char *name = pmu_table_event(numbering->table, slot->event);

	snprintf(by_number, sizeof(by_number), "event%u", slot->event);
	admit_guess(numbering, slot->event, is_block);

	const struct counter *counter = feed_npu_counter(numbering->feed, name ? name : by_number);

	if (slot->event < EVENT_INDEX_LIMIT)
		numbering->counters[slot->event] = counter;
	return counter;
}
