#include "config.h"

#include "src/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
}

int fail_within(struct error *err, const char *context)
{
	const struct error cause = *err;

	return fail(err, "%s: %s", context, cause.text);
}

int fail_to_open(struct error *err, const char *path, int error_number)
{
	const char *remedy = "check the path";

	if (error_number == EACCES || error_number == EPERM)
		remedy = "check its owner and mode with ls -l";
	else if (error_number == EISDIR)
		remedy = "name a file inside it";
	return fail(err, "%s: %s; %s", path, strerror(error_number), remedy);
}
