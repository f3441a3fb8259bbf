#include "config.h"

#include "transport/probe/guarded_connect.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_MS 5000

/* Gives 0 or an errno; ETIMEDOUT means that the server may yet see the connection. */
static int reach(struct link *link, int fd, const struct addrinfo *address)
{
	int outcome = connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;

	if (outcome != EINPROGRESS)
		return outcome;
	if (link_poll(link, &(struct pollfd){ fd, POLLOUT, 0 }, 1, PATIENCE_MS) <= 0)
		return ETIMEDOUT;
	getsockopt(fd, SOL_SOCKET, SO_ERROR, &outcome, &(socklen_t){ sizeof(outcome) });
	return outcome;
}

static int try_address(struct link *link, const struct addrinfo *address, struct guardian *guardian,
		       int *problem)
{
	const int fd = socket(address->ai_family, SOCK_STREAM, 0);

	if (fd < 0) {
		*problem = *problem ? *problem : errno;
		return -1;
	}
	net_prepare(fd);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	guardian_start(guardian, fd);
	*problem = reach(link, fd, address);
	if (*problem == 0)
		return fd;
	guardian_tell(guardian, *problem == ETIMEDOUT);
	guardian_end(guardian);
	close(fd);
	return -1;
}

int guarded_connect(struct link *link, const struct endpoint *endpoint, struct guardian *guardian,
		    struct error *err)
{
	struct addrinfo *found;
	char service[sizeof("65535")];
	int fd = -1, problem = 0;

	snprintf(service, sizeof(service), "%u", endpoint->port);

	const int lookup = getaddrinfo(endpoint->host, service,
				       &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);

	if (lookup != 0)
		return fail(err, "cannot find the host %s: %s; check its name", endpoint->host,
			    gai_strerror(lookup));
	for (const struct addrinfo *next = found; next && fd < 0 && !link_is_stopping(link);
	     next = next->ai_next)
		fd = try_address(link, next, guardian, &problem);
	freeaddrinfo(found);
	if (fd >= 0)
		return fd;
	return fail(
		err,
		"cannot connect to %s port %s: %s; start the GDB server first, or check the port",
		endpoint->host, service, strerror(problem));
}
