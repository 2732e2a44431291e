/* `drove devices`. */
#include "base/number.h"
#include "cli/commands.h"
#include "cli/job_options.h"
#include "cli/json.h"
#include "cli/say.h"
#include "cli/table.h"
#include "job/inventory.h"

#include <string.h>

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
    struct job_options options;
    int rc = comm_agree(comm, job_options_read(&options, arguments, comm->rank, comm->size, err), err);
    if (rc)
        return rc;
    struct text ranks = {0}, warnings = {0};
    rc = inventory_take(comm, &options.workers, &ranks, &warnings, err);
    if (rc == 0 && comm->rank == 0 && arguments_find(arguments, OPTION_JSON)) {
        print_json((const void *)ranks.chars, comm->size);
    } else if (rc == 0 && comm->rank == 0) {
        print_ranks((const void *)ranks.chars, comm->size);
        print_devices((const void *)ranks.chars, comm->size, options.workers.backend != WORKERS_CPU);
    }
    fflush(stdout);
    say_warnings(&warnings);
    text_free(&ranks);
    text_free(&warnings);
    return rc;
}
