#include "config.h"

#include "src/wire/armnn_packet.h"

#include "src/base/alloc.h"
#include "src/base/bytes.h"

#include <math.h>
#include <string.h>

#define MAGIC UINT32_C(0x45495434)
#define TIMELINE_FAMILY 1
#define HAS_SEQUENCE_NUMBER (UINT32_C(1) << 24)
/* Tables may point at the same records again and again, so their size does not bound the work. */
#define DIRECTORY_WORK_MAX 200000

uint64_t armnn_read(struct armnn_body *body, uint64_t offset, size_t width)
{
	uint64_t value = 0;

	if (offset > body->size || width > body->size - offset) {
		body->is_bad = true;
		return 0;
	}
	const uint8_t *at = body->data + offset;

	if (!body->big_endian && width >= 4)
		return width == 8 ? load_le64(at) : load_le32(at);
	for (size_t i = 0; i < width; i++)
		value = value << 8 | at[body->big_endian ? i : width - 1 - i];
	return value;
}

uint64_t armnn_read_string(struct armnn_body *body, uint64_t offset, bool may_be_cut, char *text,
			   size_t room)
{
	const uint64_t size = armnn_read32(body, offset);

	text[0] = '\0';
	body->is_bad |= !body->is_bad && !may_be_cut && size > body->size - offset - 4;
	if (body->is_bad)
		return body->size;
	const size_t length = (size_t)MIN(MIN(size, body->size - offset - 4), room - 1);

	memcpy(text, body->data + offset + 4, length);
	text[length] = '\0';
	return offset + 4 + ((size + 3) & ~UINT64_C(3));
}

bool armnn_read_greeting(const uint8_t data[ARMNN_GREETING_SIZE], bool *big_endian)
{
	*big_endian = load_le32(data + 8) == __builtin_bswap32(MAGIC);
	return load_le32(data) == ARMNN_METADATA && (*big_endian || load_le32(data + 8) == MAGIC);
}

enum armnn_framing armnn_next_packet(const uint8_t *data, size_t size, bool big_endian,
				     struct armnn_packet *packet)
{
	struct armnn_body header = { data, size, big_endian, false };
	const uint32_t id = armnn_read32(&header, 0), word = armnn_read32(&header, 4);
	const bool is_timeline = id >> 26 == TIMELINE_FAMILY;
	const size_t length = is_timeline ? word & 0xFFFFFF : word;
	const size_t start =
		ARMNN_HEADER_SIZE + (is_timeline && word & HAS_SEQUENCE_NUMBER ? 4 : 0);

	packet->size = start + length;
	if (!header.is_bad && length > ARMNN_BODY_MAX)
		return ARMNN_TOO_LONG;
	if (header.is_bad || size < packet->size)
		return ARMNN_INCOMPLETE;
	packet->id = id & 0xFFFF0000;
	packet->body = (struct armnn_body){ data + start, length, big_endian, false };
	return ARMNN_WHOLE;
}

enum directory_table {
	DEVICES,
	COUNTER_SETS,
	CATEGORIES,
	TABLE_COUNT,
};

/* Each offset has a base of its own, and 20.02 has other bases than later releases. */
struct directory {
	struct armnn_body body;
	bool is_old;
	uint32_t counts[TABLE_COUNT];
	uint64_t tables[TABLE_COUNT], pool;
	size_t work;
};

static uint64_t record_of(struct directory *directory, enum directory_table table, uint32_t index)
{
	const uint64_t start = directory->tables[table];

	directory->body.is_bad |= ++directory->work > DIRECTORY_WORK_MAX;
	return (directory->is_old ? directory->pool : start) +
	       armnn_read32(&directory->body, start + 4 * (uint64_t)index);
}

static void read_text(struct directory *directory, uint64_t base, uint64_t pointer,
		      char text[ARMNN_TEXT_SIZE])
{
	armnn_read_string(&directory->body, base + armnn_read32(&directory->body, pointer), false,
			  text, ARMNN_TEXT_SIZE);
}

static void read_name_of(struct directory *directory, enum directory_table table, uint32_t uid,
			 char name[ARMNN_TEXT_SIZE])
{
	name[0] = '\0';
	for (uint32_t i = 0; uid && i < directory->counts[table] && !directory->body.is_bad; i++) {
		const uint64_t record = record_of(directory, table, i);

		if (armnn_read32(&directory->body, record) >> 16 == uid) {
			read_text(directory, record + (directory->is_old ? 8 : 0), record + 4,
				  name);
			return;
		}
	}
}

static void read_counter(struct directory *directory, uint64_t record,
			 struct armnn_counter *counter)
{
	struct armnn_body *body = &directory->body;
	const uint64_t base = record + (directory->is_old ? 32 : 0);
	const uint32_t uids = armnn_read32(body, record), owners = armnn_read32(body, record + 4);
	const uint32_t kind = armnn_read32(body, record + 8);
	const uint64_t multiplier = armnn_read(body, record + 12, 8);

	counter->uid = (uint16_t)uids;
	counter->max_uid = (uint16_t)MAX(uids >> 16, counter->uid);
	counter->is_absolute = kind >> 16 == 1;
	counter->is_stepped = (kind & 0xFFFF) == 1;
	counter->is_running_total =
		directory->is_old && strcmp(counter->category, "ArmNN_Runtime") == 0;
	memcpy(&counter->multiplier, &multiplier, sizeof(multiplier));
	body->is_bad |= !(fabs(counter->multiplier) >= 1e-30 && fabs(counter->multiplier) <= 1e30);
	read_text(directory, base, record + 20, counter->name);
	read_text(directory, base, record + 24, counter->description);
	counter->units[0] = '\0';
	if (armnn_read32(body, record + 28))
		read_text(directory, base, record + 28, counter->units);
	read_name_of(directory, DEVICES, owners >> 16, counter->device);
	read_name_of(directory, COUNTER_SETS, owners & 0xFFFF, counter->counter_set);
	directory->work += 1U + counter->max_uid - counter->uid;
	body->is_bad |= directory->work > DIRECTORY_WORK_MAX;
}

static bool walk(struct armnn_body body, void (*visit)(void *, const struct armnn_counter *),
		 void *context)
{
	struct directory directory = { .body = body };
	struct armnn_body *in = &directory.body;
	struct armnn_counter counter;

	directory.is_old = armnn_read32(in, 4) == 0;
	for (size_t table = 0; table < TABLE_COUNT; table++) {
		directory.counts[table] = armnn_read32(in, 8 * table) >> 16;
		directory.tables[table] =
			(uint64_t)armnn_read32(in, 8 * table + 4) + (directory.is_old ? 24 : 0);
		directory.pool = MAX(directory.pool, directory.tables[table] +
							     4 * (uint64_t)directory.counts[table]);
	}
	for (uint32_t i = 0; i < directory.counts[CATEGORIES] && !in->is_bad; i++) {
		const uint64_t record = record_of(&directory, CATEGORIES, i);
		const uint64_t fields = record + (directory.is_old ? 4 : 0),
			       base = record + (directory.is_old ? 16 : 0);
		const uint32_t count = armnn_read32(in, fields) >> 16;
		const uint64_t table = base + armnn_read32(in, fields + 4);

		read_text(&directory, base, fields + 8, counter.category);
		for (uint32_t j = 0; j < count && !in->is_bad; j++) {
			read_counter(&directory, table + armnn_read32(in, table + 4 * (uint64_t)j),
				     &counter);
			if (visit)
				visit(context, &counter);
		}
	}
	return !in->is_bad;
}

bool armnn_read_directory(struct armnn_body body,
			  void (*visit)(void *context, const struct armnn_counter *counter),
			  void *context)
{
	return walk(body, NULL, NULL) && walk(body, visit, context);
}
