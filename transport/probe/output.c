#include "config.h"

#include "transport/probe/output.h"

#include "src/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void output_note_once(struct probe_output *output, const char *topic, const char *format, ...)
{
	const uint64_t key = map_hash_text(0, topic);
	char text[sizeof(struct error)];
	uint64_t unused;
	va_list args;

	if (map_get(&output->said, key, &unused))
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (output->send(output->context, CHUNK_NOTE, CHANNEL_MEMORY, text, strlen(text)))
		map_put(&output->said, key, 1);
}
