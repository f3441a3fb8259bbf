#include "config.h"
#include "src/run.h"
enum exit_status run_on_screen(const struct options *options)
{
	return run_headless(options);
}
