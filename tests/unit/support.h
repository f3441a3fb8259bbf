/* What the unit tests share. It includes CMocka and what that needs. */
#ifndef PMUTOP_TESTS_UNIT_SUPPORT_H
#define PMUTOP_TESTS_UNIT_SUPPORT_H

#include "src/base/buffer.h"
#include "src/base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#undef fail /* pmutop's, which CMocka also defines */
#include <cmocka.h>

/* `folder` is the environment variable that names it: srcdir or PMUTOP_SHARED. */
bool file_exists_in(const char *folder, const char *path);
/* Fails the test if it cannot be read. The caller frees it. */
struct buffer read_file_in(const char *folder, const char *path);
/* From 0 to below `limit`; the same for the same seed. */
uint32_t random_below(uint64_t *seed, size_t limit);

#endif
