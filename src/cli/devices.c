/* `drove devices`. */
#include "base/number.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/placing.h"
#include "cli/say.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <string.h>
#include <unistd.h>

/* What each rank sends to rank 0: one of the first, and one of the second for each device that it sees. */
struct seen_rank {
    char host[128], granted[256], cpus[256];
    int cores, workers, device_count, padding;
};

struct seen_device {
    struct device_info info;
    int users;
    bool is_near;
    char check[400]; /* "ok", why it is refused, or empty if this rank did not try it */
};

static const struct seen_device *devices_of(const struct seen_rank *rank)
{
    return (const struct seen_device *)(rank + 1);
}

static const struct seen_rank *next_rank(const struct seen_rank *rank)
{
    return (const struct seen_rank *)(devices_of(rank) + rank->device_count);
}

static void describe_rank(const struct rank_placement *share, struct text *out)
{
    struct seen_rank rank = {
        .cores = placement_cores(share->placement), .workers = share->workers, .device_count = share->seen_count};
    gethostname(rank.host, sizeof rank.host - 1);
    text_fit(rank.granted, sizeof rank.granted, share->grant.cpus);
    placement_describe(share->placement, PLACEMENT_SHARE, rank.cpus, sizeof rank.cpus);
    text_add(out, (const char *)&rank, sizeof rank);
    for (int at = 0; at < share->seen_count; at++) {
        struct seen_device seen = {share->seen[at], share->users[at], share->is_near[at], ""};
        struct device *device = NULL;
        struct error err;
        /* A usable one is left to the rank that has it, as a GPU may allow only one process. */
        bool is_usable = at >= share->first_usable && at < share->first_usable + share->usable_count;
        if (seen.users || (share->node_index == 0 && !is_usable))
            text_fit(seen.check, sizeof seen.check, device_open(&seen.info, &device, &err) ? err.text : "ok");
        device_destroy(device);
        text_add(out, (const char *)&seen, sizeof seen);
    }
}

static struct digits pci_text(struct pci_address pci)
{
    struct digits text = {"unknown"};
    if (pci.is_known)
        snprintf(text.text, sizeof text.text, "%04x:%02x:%02x.%x", pci.domain, pci.bus, pci.device, pci.function);
    return text;
}

static void json_of_device(struct json *json, int index, const struct seen_device *device)
{
    const struct device_info *info = &device->info;
    json_open(json, NULL, '{');
    json_number(json, "index", index);
    json_string(json, "name", info->name);
    json_string(json, "driver", info->driver);
    json_bool(json, "is_gpu", info->is_gpu);
    json_string(json, "pci", pci_text(info->pci).text);
    json_number(json, "memory", (double)info->memory);
    json_number(json, "compute_units", (double)info->compute_units);
    json_bool(json, "is_used", device->users > 0);
    if (device->users) {
        json_number(json, "ranks_using", device->users);
        json_bool(json, "is_near", device->is_near);
    }
    if (*device->check)
        json_string(json, "check", device->check);
    json_close(json, '}');
}

static void print_json(const struct seen_rank *rank, int ranks)
{
    struct json json = {0};
    json_open(&json, NULL, '[');
    for (int number = 0; number < ranks; number++, rank = next_rank(rank)) {
        json_open(&json, NULL, '{');
        json_number(&json, "rank", number);
        json_string(&json, "host", rank->host);
        json_string(&json, "granted", rank->granted);
        json_string(&json, "cpus", rank->cpus);
        json_number(&json, "cores", rank->cores);
        json_number(&json, "workers", rank->workers);
        json_open(&json, "devices", '[');
        for (int at = 0; at < rank->device_count; at++)
            json_of_device(&json, at, &devices_of(rank)[at]);
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_print(&json);
}

static void list_used(const struct seen_rank *rank, struct text *out)
{
    for (int at = 0; at < rank->device_count; at++) {
        const struct seen_device *device = &devices_of(rank)[at];
        if (device->users == 0)
            continue;
        text_printf(out, "%s%d", out->length ? ", " : "", at);
        if (device->info.pci.is_known)
            text_printf(out, " at %s (%s)", pci_text(device->info.pci).text, device->is_near ? "near" : "far");
        text_printf(out, "%s%s", device->users > 1 ? " shared" : "", strcmp(device->check, "ok") ? " refused" : "");
    }
}

static void print_ranks(const struct seen_rank *rank, int ranks)
{
    struct table table = {0};
    puts("Ranks:");
    table_row(&table, (const char *[]){"rank", "host", "CPUs granted", "CPUs used", "workers", "devices", NULL});
    for (int number = 0; number < ranks; number++, rank = next_rank(rank)) {
        struct text used = {0};
        list_used(rank, &used);
        table_row(&table, (const char *[]){number_as_count((uint64_t)number).text, rank->host, rank->granted,
                                           rank->cpus, number_as_count((uint64_t)rank->workers).text,
                                           used.length ? used.chars : "none", NULL});
        text_free(&used);
    }
    table_print(&table);
}

/* Each device once, as the first rank that tried it saw it. Returns how many that was. */
static int add_device_rows(const struct seen_rank *rank, struct table *table, struct text *listed,
                           struct text *refusals)
{
    int added = 0;
    for (int at = 0; at < rank->device_count; at++) {
        const struct seen_device *device = &devices_of(rank)[at];
        const struct device_info *info = &device->info;
        char key[sizeof rank->host + 32];
        snprintf(key, sizeof key, "<%s %llx>", rank->host, (unsigned long long)info->identity);
        if (!*device->check || strstr(text_string(listed), key))
            continue;
        bool is_ok = strcmp(device->check, "ok") == 0;
        text_puts(listed, key);
        if (!is_ok)
            text_printf(refusals, "on %s, %s\n", rank->host, device->check);
        table_row(table,
                  (const char *[]){rank->host, number_as_count((uint64_t)at).text, info->name,
                                   number_as_size((double)info->memory).text, number_as_count(info->compute_units).text,
                                   pci_text(info->pci).text, info->driver, is_ok ? "ok" : "refused", NULL});
        added++;
    }
    return added;
}

static void print_devices(const struct seen_rank *rank, int ranks, bool were_sought)
{
    struct table table = {0};
    struct text listed = {0}, refusals = {0};
    int rows = 0;
    table_row(&table,
              (const char *[]){"host", "index", "name", "memory", "units", "PCI", "driver", "arithmetic", NULL});
    for (int number = 0; number < ranks; number++, rank = next_rank(rank))
        rows += add_device_rows(rank, &table, &listed, &refusals);
    if (rows) {
        puts("\nOpenCL devices:");
        table_print(&table);
    } else if (were_sought) {
        puts("\nNo OpenCL device was found.");
    }
    fflush(stdout);
    say_warnings(&refusals);
    text_free(&table.cells);
    text_free(&listed);
    text_free(&refusals);
}

int command_devices(const struct comm *comm, struct arguments *arguments, struct error *err)
{
    struct settings settings;
    struct rank_placement share = {0};
    struct text mine = {0}, all = {0}, warnings = {0}, all_warnings = {0};
    int rc = comm_agree(comm, settings_read(&settings, arguments, comm->rank, comm->size, err), err);
    rc = rc ? rc : placing_settle(comm, &settings.options, SURVEY_ALL, &share, &warnings, err);
    if (rc == 0) {
        describe_rank(&share, &mine);
        comm_gather_text(comm, &mine, &all);
        comm_gather_text(comm, &warnings, &all_warnings);
    }
    if (rc == 0 && comm->rank == 0 && arguments_find(arguments, OPTION_JSON)) {
        print_json((const void *)all.chars, comm->size);
    } else if (rc == 0 && comm->rank == 0) {
        print_ranks((const void *)all.chars, comm->size);
        print_devices((const void *)all.chars, comm->size, settings.options.backend != WORKERS_CPU);
    }
    fflush(stdout);
    say_warnings(&all_warnings);
    text_free(&mine);
    text_free(&all);
    text_free(&warnings);
    text_free(&all_warnings);
    rank_placement_free(&share);
    return rc;
}
