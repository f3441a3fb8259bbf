/* A file or standard output, written in large pieces. The first failure ends it for good. */
#ifndef PMUTOP_EXPORT_OUTPUT_H
#define PMUTOP_EXPORT_OUTPUT_H

#include "src/base/buffer.h"
#include "src/base/error.h"

#include <stdatomic.h>
#include <stdbool.h>

enum output_state {
	OUTPUT_UNUSED,
	OUTPUT_OPEN,
	OUTPUT_ABANDONED, /* its reader left, or would not read: no failure */
	OUTPUT_FAILED,
};

enum overwrite {
	OVERWRITE_NEVER,
	OVERWRITE_ALLOWED,
};

struct output {
	enum output_state state;
	struct buffer pending;
	struct error error; /* once failed */
	/* Once this is true, a write that a signal interrupts is given up. May be NULL. */
	const atomic_bool *is_impatient;
	const char *name;
	int fd;
};

/* A NULL path or "-" is standard output. Borrows `path`. */
int output_open(struct output *output, const char *path, enum overwrite overwrite,
		struct error *err);
/* False unless it is still open. */
bool output_flush(struct output *output);
/* Flushes too; `state` then tells whether all was written. */
void output_close(struct output *output);

#endif
