#include "config.h"

#include "transport/probe/session.h"

#include "transport/net.h"

#define REST_MIN_NS NS_PER_MS
/* A core that is halted for each poll runs at least this long, and as long as it stood. */
#define HALTING_REST_MIN_NS (10 * NS_PER_MS)

struct watch {
	struct probe_source *source;
	const struct probe *probe;
	bool is_connected;
};

static bool is_broken(const struct probe *probe)
{
	return probe->breakage && probe->breakage->text[0];
}

static void send_chunk(void *context, enum chunk_kind kind, uint8_t channel, const void *data,
		       size_t size)
{
	struct probe_source *source = context;
	/* Reads fail once the link stops, and that is not the target's doing. */
	const bool is_misleading = kind == CHUNK_NOTE && link_is_stopping(source->link);

	if (!is_misleading)
		link_send(source->link, kind, channel, data, size);
}

static void announce(struct watch *watch)
{
	struct probe_source *source = watch->source;

	watch->is_connected = true;
	link_send(source->link, CHUNK_CONNECT, CHANNEL_MEMORY, NULL, 0);
	link_send_text(source->link, CHUNK_MODE, CHANNEL_MEMORY, "%s",
		       watch->probe->halt ? "halting" : "");
	if (watch->probe->halt)
		output_note_once(&source->monitor.output, "halting",
				 "this GDB server reads only a halted core, so each poll halts it "
				 "briefly and disturbs its timing; OpenOCD, pyOCD and J-Link read "
				 "while it runs");
	if (watch->probe->swo_fd >= 0)
		link_send_text(source->link, CHUNK_CONNECT, CHANNEL_SWO, "itm");
}

static enum poll_result poll_target(struct watch *watch, struct error *err)
{
	const struct probe *probe = watch->probe;
	struct probe_source *source = watch->source;
	enum poll_result result = POLL_UNREADABLE;

	if (probe->halt) {
		link_hold(source->link);
		probe->halt(probe->memory.context);
	}
	if (!watch->is_connected && monitor_attach(&source->monitor, &probe->memory, err))
		announce(watch);
	if (watch->is_connected)
		result =
			monitor_poll(&source->monitor, &probe->memory, link_now(source->link), err);
	if (probe->halt) {
		probe->resume(probe->memory.context);
		link_release(source->link);
	}
	return result;
}

/* Passes SWO on until the next poll is due. False if the SWO port closed. */
static bool rest(const struct watch *watch, int64_t poll_start_ns)
{
	struct link *link = watch->source->link;
	const int64_t now_ns = link_now(link);
	const int64_t least_ns =
		watch->probe->halt ? MAX(HALTING_REST_MIN_NS, now_ns - poll_start_ns) : REST_MIN_NS;
	const int64_t due_ns =
		MAX(poll_start_ns + monitor_period_ns(&watch->source->monitor), now_ns + least_ns);
	struct pollfd swo = { watch->probe->swo_fd, POLLIN, 0 };

	for (int64_t left_ns = due_ns - now_ns; left_ns > 0; left_ns = due_ns - link_now(link)) {
		if (link_poll(link, &swo, swo.fd >= 0,
			      (int)((left_ns + NS_PER_MS - 1) / NS_PER_MS)) <= 0)
			break;
		if (net_relay(link, swo.fd, CHANNEL_SWO) == RELAY_CLOSED)
			return false;
	}
	return true;
}

static enum session_end keep_polling(struct watch *watch, struct error *err)
{
	struct probe_source *source = watch->source;
	const struct probe *probe = watch->probe;
	struct error problem = { "" };

	while (!link_is_stopping(source->link)) {
		const int64_t start_ns = link_now(source->link);
		const enum poll_result result = poll_target(watch, &problem);
		const bool is_strict = !source->has_polled && !source->request->on_screen;

		if (is_broken(probe) || result == POLL_UNREADABLE) {
			if (is_broken(probe))
				*err = *probe->breakage;
			else
				error_set(err, "%s; %s", problem.text, probe->remedy);
			return watch->is_connected ? SESSION_LOST : SESSION_REFUSED;
		}
		if (result == POLL_MISMATCH && is_strict) {
			*err = problem;
			return SESSION_FAILED;
		}
		if (result == POLL_MISMATCH)
			output_note_once(&source->monitor.output, "mismatch", "%s", problem.text);
		source->has_polled = true;
		if (!rest(watch, start_ns)) {
			error_set(err, "disconnected: the server closed its SWO port");
			return SESSION_LOST;
		}
	}
	return SESSION_DONE;
}

enum session_end probe_watch(struct probe_source *source, const struct probe *probe,
			     struct error *err)
{
	const struct source_request *request = source->request;
	struct watch watch = { source, probe, false };
	const enum session_end end = keep_polling(&watch, err);

	if (watch.is_connected && probe->swo_fd >= 0)
		link_send(source->link, CHUNK_DISCONNECT, CHANNEL_SWO, NULL, 0);
	/* What never gave one whole poll would only fail in the same way for ever. */
	if (end == SESSION_LOST && !source->has_polled && !request->on_screen && !request->follow)
		return SESSION_FAILED;
	return end;
}

int probe_run(const struct source_request *request, struct link *link,
	      enum session_end (*session)(void *source, struct link *link, struct error *err),
	      struct error *err)
{
	struct probe_source source = { .request = request, .link = link };

	if (probe_plan_parse(&source.monitor.plan, &request->settings, true, err) < 0)
		return -1;
	source.monitor.output = (struct probe_output){ .send = send_chunk, .context = &source };

	const int result = link_keep_connected(link, request->on_screen || request->follow, session,
					       &source, err);

	monitor_free(&source.monitor);
	return result;
}
