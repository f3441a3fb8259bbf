#include "config.h"

#include "src/export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

int output_open(struct output *output, const char *path, enum overwrite overwrite,
		struct error *err)
{
	struct stat status;

	if (!path || strcmp(path, "-") == 0) {
		*output = (struct output){ .state = OUTPUT_OPEN,
					   .name = "standard output",
					   .fd = STDOUT_FILENO };
		return 0;
	}
	/* A device or a pipe exists, but has no content to lose. */
	const bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
	const int fd =
		open(path,
		     O_WRONLY | O_CREAT | O_CLOEXEC |
			     (overwrite == OVERWRITE_ALLOWED || is_special ? O_TRUNC : O_EXCL),
		     0666);

	if (fd < 0 && errno == EEXIST)
		return fail(
			err,
			"%s: the file exists; choose another name, or give --force to overwrite it",
			path);
	if (fd < 0)
		return fail_to_open(err, path, errno);
	*output = (struct output){ .state = OUTPUT_OPEN, .name = path, .fd = fd };
	return 0;
}

static void give_up(struct output *output, int problem)
{
	output->state = problem == EPIPE || problem == EINTR ? OUTPUT_ABANDONED : OUTPUT_FAILED;
	error_set(&output->error, "%s: cannot write: %s; %s", output->name, strerror(problem),
		  problem == ENOSPC || problem == EDQUOT || problem == EFBIG
			  ? "free some disk space, or write elsewhere"
			  : "write elsewhere");
}

bool output_flush(struct output *output)
{
	for (size_t at = 0; output->state == OUTPUT_OPEN && at < output->pending.size;) {
		struct pollfd writable = { output->fd, POLLOUT, 0 };
		ssize_t written =
			write(output->fd, output->pending.data + at, output->pending.size - at);

		if (written < 0 && errno == EAGAIN && poll(&writable, 1, -1) > 0)
			written = 0;
		if (written >= 0)
			at += (size_t)written;
		else if (errno != EINTR || (output->is_impatient && *output->is_impatient))
			give_up(output, errno);
	}
	output->pending.size = 0;
	return output->state == OUTPUT_OPEN;
}

void output_close(struct output *output)
{
	output_flush(output);
	if (output->state != OUTPUT_UNUSED && output->fd > STDERR_FILENO && close(output->fd) < 0 &&
	    output->state == OUTPUT_OPEN)
		give_up(output, errno);
	output->fd = -1;
	buffer_free(&output->pending);
}
