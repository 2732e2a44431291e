/* Recording events, and their text. */
#include "tests/unit/unit.h"

#include "trace/chrome.h"

static void events_are_written_to_the_nanosecond(void)
{
    struct text text = {0};
    trace_span(TRACE_BEAT, 1, 0, 0);
    trace_begin();
    trace_record((struct trace_event){8.5, 8.5 + 0x1p-20, UINT64_MAX, 7, TRACE_JOB});
    trace_continue((struct trace_event){9, 10, 3, 1, TRACE_RUNS});
    trace_continue((struct trace_event){10, 12, 3, 1, TRACE_RUNS});
    struct chrome_reader reader = chrome_reader_for(2, 8);
    chrome_read(&reader, &text, 1);
    CU_ASSERT_STRING_EQUAL(text.chars, "{\"ph\":\"X\",\"name\":\"job\",\"cat\":\"job\",\"pid\":2,\"tid\":1,"
                                       "\"ts\":500000.000,\"dur\":0.953,"
                                       "\"args\":{\"node\":18446744073709551615,\"level\":7}},\n");
    chrome_read(&reader, &text, SIZE_MAX);
    CU_ASSERT(trace_threads()->count == 2 && strstr(text.chars, "\"ts\":1000000.000,\"dur\":3000000.000,"));
    trace_end();
    text_free(&text);
}

static void a_full_buffer_counts_what_it_drops(void)
{
    trace_begin();
    for (uint64_t id = 0; id < TRACE_MAX_EVENTS + 5; id++)
        trace_record((struct trace_event){.id = id});
    const struct trace_thread *thread = trace_threads();
    CU_ASSERT(thread->dropped == 5 && trace_event_at(thread, thread->count - 1)->id == TRACE_MAX_EVENTS - 1);
    trace_end();
}

SUITE(trace, TEST(events_are_written_to_the_nanosecond), TEST(a_full_buffer_counts_what_it_drops));
