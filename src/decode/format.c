#include "config.h"

#include "src/decode/format.h"

const struct format *const formats[] = {
	&armnn_format, &irm_format,   &console_format, &evr_log_format,
	&evr_format,   &oflow_format, &tpiu_format,    &itm_format,
};

const size_t format_count = COUNT_OF(formats);

const struct format *format_find(const char *name)
{
	for (size_t i = 0; i < format_count; i++)
		if (strcmp(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}
