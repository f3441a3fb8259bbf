/* Replays the fuzzers' seeds and findings. The targets abort where a promise is broken. */
#include "config.h"

#include "tests/fuzz/targets.h"
#include "tests/unit/support.h"

#include <dirent.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); /* fuzz_probe.c */

static size_t run_probe(const char *name, const uint8_t *data, size_t size)
{
	(void)name;
	return LLVMFuzzerTestOneInput(data, size) == 0;
}

static void replay(const struct fuzz_target *target)
{
	const size_t without_input =
		target->run == run_probe ? 0 : target->run(target->name, (const uint8_t *)"", 0);
	struct buffer path = { 0 };
	size_t most = 0;

	buffer_printf(&path, "%s/tests/fuzz/corpus/%s", getenv("srcdir"), target->name);

	DIR *folder = opendir(buffer_text(&path));

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		if (entry->d_name[0] == '.')
			continue;
		path.size = 0;
		buffer_printf(&path, "tests/fuzz/corpus/%s/%s", target->name, entry->d_name);

		struct buffer input = read_file_in("srcdir", buffer_text(&path));
		const size_t got = target->run(target->name, input.data, input.size);

		most = MAX(most, got);
		buffer_free(&input);
	}
	if (folder)
		closedir(folder);
	buffer_free(&path);
	if (most <= without_input)
		fail_msg("no input of %s gets past its parser", target->name);
}

static void each_parser_survives_its_corpus(void **state)
{
	(void)state;
	for (size_t i = 0; i < fuzz_target_count; i++)
		replay(&fuzz_targets[i]);
	replay(&(struct fuzz_target){ "probe", run_probe });
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_parser_survives_its_corpus) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
