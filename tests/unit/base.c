#include "tests/unit/unit.h"

#include "base/number.h"
#include "base/process.h"
#include "base/ranges.h"

#include <math.h>
#include <sched.h>
#include <signal.h>

static void every_double_survives_text(void)
{
    uint64_t random = 1;
    for (int trial = 0; trial < 20000; trial++) {
        uint64_t bits = unit_random(&random, UINT64_MAX);
        double value, read = 0;
        memcpy(&value, &bits, sizeof value);
        CU_ASSERT(!isfinite(value) || (number_parse(number_text(value).text, &read) && read == value));
    }
    CU_ASSERT_STRING_EQUAL(number_text(0.1 + 0.2).text, "0.30000000000000004");
    CU_ASSERT_STRING_EQUAL(number_text(0.3).text, "0.3");
    CU_ASSERT_STRING_EQUAL(number_text(1e6).text, "1000000");
}

static void numbers_are_taken_whole_or_refused(void)
{
    static const char *const bad[] = {"", " 1", "1 ", "1x", "nan", "inf", "0x10", "1e999", "1,5", "--1"};
    double value;
    uint64_t count;
    for (int at = 0; at < COUNT_OF(bad); at++)
        CU_ASSERT_FALSE(number_parse(bad[at], &value));
    CU_ASSERT(number_parse_count("18446744073709551615", &count) && count == UINT64_MAX);
    CU_ASSERT(number_parse_count("1e6", &count) && count == 1000000);
    CU_ASSERT_FALSE(number_parse_count("18446744073709551616", &count));
    CU_ASSERT_FALSE(number_parse_count("-1", &count));
    CU_ASSERT_FALSE(number_parse_count("1.5", &count));
}

static void sizes_and_times_have_units(void)
{
    static const struct {
        const char *text;
        double seconds;
    } times[] = {{"90", 90}, {"250ms", 0.25}, {"15m", 900}, {"1.5h", 5400}, {"02:30", 150}, {"1-01:00:05", 90005}};
    uint64_t bytes;
    double seconds;
    for (int at = 0; at < COUNT_OF(times); at++)
        CU_ASSERT(number_parse_time(times[at].text, &seconds) && seconds == times[at].seconds);
    CU_ASSERT_FALSE(number_parse_time("1-02:30", &seconds));
    CU_ASSERT_FALSE(number_parse_time("1:", &seconds));
    CU_ASSERT_FALSE(number_parse_time("-5", &seconds));
    CU_ASSERT(number_parse_size("1.5G", &bytes) && bytes == 3U << 29);
    CU_ASSERT(number_parse_size("2 MB", &bytes) && bytes == 2000000);
    CU_ASSERT_FALSE(number_parse_size("4 parsecs", &bytes));
}

static void cut_text_is_still_utf8(void)
{
    char fitted[9];
    text_fit(fitted, sizeof fitted, "\xC3\xA9\xC3\xA9\xC3\xA9\xC3\xA9\xC3\xA9");
    CU_ASSERT_STRING_EQUAL(fitted, "\xC3\xA9\xC3\xA9...");
    text_fit(fitted, sizeof fitted, "12345678");
    CU_ASSERT_STRING_EQUAL(fitted, "12345678");
}

enum { IDS = 200 };

static void take_and_check(struct ranges *ranges, bool held[IDS], bool from_low, uint64_t most)
{
    struct range taken = from_low ? ranges_take_low(ranges, most) : ranges_take_high(ranges, most);
    uint64_t end = taken.first + taken.count;
    for (uint64_t id = 0; id < IDS; id++) {
        bool is_taken = id >= taken.first && id < end;
        CU_ASSERT(!is_taken || held[id]);
        held[id] &= !is_taken;
        CU_ASSERT(!held[id] || (from_low ? id >= end : id < taken.first));
    }
    /* A short range means that the next id was not there to be joined on. */
    uint64_t beyond = from_low ? end : taken.first - 1;
    CU_ASSERT(taken.count == most || beyond >= IDS || !held[beyond]);
}

static void ranges_behave_as_a_set_of_ids(void)
{
    struct ranges ranges = {0};
    bool held[IDS] = {0};
    uint64_t random = 2;
    for (int trial = 0; trial < 3000; trial++) {
        struct range range = {unit_random(&random, IDS), 0};
        uint64_t most = 1 + unit_random(&random, 9), total = 0;
        for (; range.count < most && range.first + range.count < IDS && !held[range.first + range.count]; range.count++)
            held[range.first + range.count] = true;
        ranges_add(&ranges, range);
        if (unit_random(&random, 2))
            take_and_check(&ranges, held, unit_random(&random, 2), most);
        for (int id = 0; id < IDS; id++)
            total += held[id];
        CU_ASSERT_EQUAL(ranges.total, total);
    }
    ranges_free(&ranges);
}

static void a_child_follows_a_thread_to_each_core(void)
{
    cpu_set_t all, one, childs;
    pid_t child = 0;
    CU_ASSERT_FATAL(sched_getaffinity(0, sizeof all, &all) == 0);
    CU_ASSERT_FATAL(process_start(&(struct process_options){.words = (const char *[]){"sleep", "60", NULL}}, &child) ==
                    0);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &all))
            continue;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        sched_setaffinity(0, sizeof one, &one);
        process_bring_here(child);
        CU_ASSERT(sched_getaffinity(child, sizeof childs, &childs) == 0 && CPU_EQUAL(&childs, &one));
    }
    sched_setaffinity(0, sizeof all, &all);
    kill(child, SIGKILL);
    process_wait(child);
}

SUITE(base, TEST(every_double_survives_text), TEST(numbers_are_taken_whole_or_refused),
      TEST(sizes_and_times_have_units), TEST(cut_text_is_still_utf8), TEST(ranges_behave_as_a_set_of_ids),
      TEST(a_child_follows_a_thread_to_each_core));
