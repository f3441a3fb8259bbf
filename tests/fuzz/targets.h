/* One entry point per parser, for libFuzzer and for the replay of the corpus. */
#ifndef PMUTOP_TESTS_FUZZ_TARGETS_H
#define PMUTOP_TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
	const char *name; /* also its folder in corpus/ */
	/* Aborts if a promise is broken. Gives the number of events or items that it got. */
	size_t (*run)(const char *name, const uint8_t *data, size_t size);
};

extern const struct fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

#endif
