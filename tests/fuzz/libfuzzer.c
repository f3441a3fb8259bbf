/* Runs the target that PMUTOP_FUZZ_TARGET names. */
#include "config.h"

#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = getenv("PMUTOP_FUZZ_TARGET");

	for (size_t i = 0; name && i < fuzz_target_count; i++) {
		if (strcmp(fuzz_targets[i].name, name) == 0) {
			fuzz_targets[i].run(name, data, size);
			return 0;
		}
	}
	fputs("set PMUTOP_FUZZ_TARGET to the name of a folder in tests/fuzz/corpus\n", stderr);
	exit(2);
}
