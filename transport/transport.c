#include "config.h"

#include "transport/transport.h"

#include "src/base/text.h"

#include <stdlib.h>
#include <sys/stat.h>

static const struct transport *const keyword_transports[] = {
	&serial_transport, &tcp_transport,   &openocd_transport, &gdb_transport,
	&mem_transport,    &armnn_transport, &irm_transport,     &demo_transport,
};

/* Going by the name avoids opening the port twice, which resets some boards. */
static bool is_port(const struct stat *status)
{
	static const char *const not_ttys[] = { "/dev/null", "/dev/zero", "/dev/full",
						"/dev/random", "/dev/urandom" };
	struct stat other;

	for (size_t i = 0; i < COUNT_OF(not_ttys) && S_ISCHR(status->st_mode); i++)
		if (stat(not_ttys[i], &other) == 0 && other.st_rdev == status->st_rdev)
			return false;
	return S_ISCHR(status->st_mode);
}

/* A port that is unplugged, or any port with its baud rate. */
static bool names_port(const char *source)
{
	const char *at = strrchr(source, '@');
	char *path = alloc_copy(source, at ? (size_t)(at - source) : 0);
	struct stat status;
	const bool has_port = stat(path, &status) == 0 && is_port(&status);

	free(path);
	return has_port ||
	       (text_starts_with(source, "/dev/") && !text_starts_with(source, "/dev/shm/"));
}

const struct transport *transport_for(const char *source, const char **address)
{
	struct stat status;

	*address = source;
	if (stat(source, &status) == 0)
		return is_port(&status) ? &serial_transport : &file_transport;
	for (size_t i = 0; i < COUNT_OF(keyword_transports); i++) {
		const size_t length = strlen(keyword_transports[i]->keyword);

		if (text_starts_with(source, keyword_transports[i]->keyword) &&
		    (source[length] == '\0' || source[length] == ':')) {
			*address = source + length + (source[length] == ':');
			return keyword_transports[i];
		}
	}
	return names_port(source) ? &serial_transport : &file_transport;
}

struct short_text transport_suggestion(const char *source)
{
	struct short_text word, phrase;
	struct suggestion suggestion = { .word = word.text };

	text_copy(word.text, MIN(sizeof(word.text), strcspn(source, ":") + 1), source);
	for (size_t i = 0; i < COUNT_OF(keyword_transports) && !strpbrk(word.text, "./"); i++)
		suggestion_offer(&suggestion, keyword_transports[i]->keyword);
	text_copy(phrase.text, sizeof(phrase.text), suggestion_phrase(&suggestion));
	return phrase;
}
