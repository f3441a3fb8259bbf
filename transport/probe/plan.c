#include "config.h"

#include "transport/probe/plan.h"

#include "src/base/bytes.h"
#include "src/base/number.h"

#define SWO_BAUD_MIN 1200

/* From an option, else from a symbol. Gives 1 if there is an address, 0 if not, or -1. */
static int find_address(const struct settings *settings, const char *option,
			const struct symbols *symbols, const char *name, uint32_t *address,
			struct error *err)
{
	const char *text = settings_text(settings, option);
	const struct symbol *symbol = symbols_find(symbols, name);
	uint64_t value = symbol ? symbol->address : 0;

	if (text && (!number_parse_uint(text, UINT32_MAX, &value) || value % WORD_SIZE))
		return fail(err,
			    "--%s: '%s' is no 32-bit address that is a multiple of 4; give that "
			    "of %s, as in 0x20001100",
			    option, text, name);
	*address = (uint32_t)value;
	return text || symbol;
}

static int find_places(struct probe_plan *plan, const struct settings *settings,
		       const struct symbols *symbols, struct error *err)
{
	const char *size_text = settings_text(settings, "heap-size");
	const int has_ring = find_address(settings, "evr-info", symbols, "EventRecorderInfo",
					  &plan->info.address, err);
	const int has_rtt =
		find_address(settings, "rtt", symbols, "_SEGGER_RTT", &plan->rtt_address, err);
	double heap_size = 0;

	if (has_ring < 0 || has_rtt < 0)
		return -1;
	if (size_text &&
	    (!number_parse_quantity(size_text, "B", &heap_size) || heap_size >= UINT32_MAX))
		return fail(err, "--heap-size: '%s' is no size under 4 GiB; write 65536 or 64KiB",
			    size_text);
	plan->has_ring = has_ring;
	plan->has_rtt = has_rtt;
	heaps_find(&plan->heaps, symbols, (uint32_t)heap_size);
	return 0;
}

static int take_elf_bytes(struct probe_plan *plan, const struct settings *settings,
			  struct error *err)
{
	const struct setting *info = settings_find(settings, SETTING_EVR_INFO);
	const struct setting *code = settings_find(settings, SETTING_CODE_SAMPLE);
	struct ring_layout layout;

	if (code && code->size > WORD_SIZE) {
		plan->code.address = load_le32((const uint8_t *)code->value);
		plan->code.size = MIN(code->size - WORD_SIZE, CODE_SAMPLE_SIZE_MAX);
		memcpy(plan->code.bytes, code->value + WORD_SIZE, plan->code.size);
	}
	if (!info || !plan->has_ring)
		return 0;
	if (info->size != RING_INFO_SIZE ||
	    !ring_layout_parse((const uint8_t *)info->value, &layout))
		return fail(err, "the ELF's EventRecorderInfo has an unknown layout; build with "
				 "Event Recorder 1.x for a 32-bit little-endian target");
	plan->info.size = RING_INFO_SIZE;
	memcpy(plan->info.bytes, info->value, RING_INFO_SIZE);
	return 0;
}

static int parse_swo(struct probe_plan *plan, const struct settings *settings, bool allows_swo,
		     struct error *err)
{
	const char *baud_text = settings_text(settings, "swo");
	const char *clock_text = settings_text(settings, "clock");
	double baud, hz;

	if (!baud_text)
		return 0;
	if (!allows_swo)
		return fail(err, "--swo works only with the source openocd; with another server, "
				 "read its SWO port as tcp:HOST:PORT");
	if (!clock_text || !number_parse_quantity(clock_text, "Hz", &hz) || hz > UINT32_MAX)
		return fail(err, "--swo needs the trace clock, which is usually the core's; add "
				 "--clock, as in --clock 400M");
	if (!number_parse_quantity(baud_text, "Bd", &baud) || baud < SWO_BAUD_MIN || baud > hz)
		return fail(
			err,
			"--swo: '%s' is no baud rate from %d up to --clock; write 2000000 or 2M",
			baud_text, SWO_BAUD_MIN);
	plan->swo_baud = (uint32_t)(baud + 0.5);
	plan->trace_hz = (uint32_t)(hz + 0.5);
	return 0;
}

int probe_plan_parse(struct probe_plan *plan, const struct settings *settings, bool allows_swo,
		     struct error *err)
{
	const char *symbols_text = settings_text(settings, SETTING_SYMBOLS);
	struct symbols symbols;

	*plan = (struct probe_plan){ 0 };
	symbols_parse(&symbols, symbols_text);

	const int result = find_places(plan, settings, &symbols, err);

	symbols_free(&symbols);
	if (result < 0 || take_elf_bytes(plan, settings, err) < 0 ||
	    parse_swo(plan, settings, allows_swo, err) < 0)
		return -1;
	if (plan->has_ring || plan->has_rtt || plan->heaps.count > 0 || plan->swo_baud)
		return 0;
	if (symbols_text)
		return fail(err,
			    "the ELF has no EventRecorderInfo, no _SEGGER_RTT and no known "
			    "allocator; give --elf the firmware that records, or add the Event "
			    "Recorder to it");
	return fail(err, "where to read is unknown; give the firmware with --elf FILE, or an "
			 "address with --evr-info or --rtt");
}
