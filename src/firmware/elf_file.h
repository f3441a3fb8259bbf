/* Takes what pmutop needs from the firmware's ELF file, so that nothing later needs the file. */
#ifndef PMUTOP_FIRMWARE_ELF_FILE_H
#define PMUTOP_FIRMWARE_ELF_FILE_H

#include "src/base/error.h"
#include "src/base/settings.h"

#include <stdbool.h>

#define ELF_CONSTANTS_SIZE_MAX (8 * 1024 * 1024)

/*
 * Adds the SETTING_ keys that begin with "elf-". Read-only data, which can hold a model's
 * weights, is added only `with_constants`. The error names the file.
 */
int elf_file_read(const char *path, bool with_constants, struct settings *settings,
		  struct error *err);

#endif
