#include "tests/unit/unit.h"

#include "cli/progress.h"

#include <stdlib.h>

/* A job that does two runs a second for `seconds`, after 100 done by an earlier one. */
static char *transcript(bool is_terminal, int seconds, const char *watched)
{
    char *text = NULL;
    size_t length;
    struct progress progress = {open_memstream(&text, &length),
                                is_terminal,
                                .runs = 1000,
                                .done_before = 100,
                                .not_ok_before = 1,
                                .watched = watched};
    progress_begin(&progress, 50);
    for (int second = 1; second <= seconds; second++)
        progress_update(&progress,
                        &(struct job_progress){2 * (uint64_t)second, 2, .windows = 1, {2.5, second > 1}, {4, 1}},
                        50 + second);
    progress_end(&progress, 50 + seconds);
    fclose(progress.out);
    return text;
}

static void a_terminal_gets_one_line_redrawn_and_cleared(void)
{
    char *text = transcript(true, 3, NULL);
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "\r106/1,000 runs (10%), 2 runs/s, 7 min 27 s left, 3 failed\r   "));
    CU_ASSERT_PTR_NULL(strchr(text, '\n'));
    free(text);
}

static void a_log_gets_plain_lines_ever_more_rarely(void)
{
    char *text = transcript(false, 45, NULL);
    CU_ASSERT_STRING_EQUAL(text, "[10 s] 120/1,000 runs (12%), 2 runs/s, 7 min 20 s left, 3 failed\n"
                                 "[20 s] 140/1,000 runs (14%), 2 runs/s, 7 min 10 s left, 3 failed\n"
                                 "[30 s] 160/1,000 runs (16%), 2 runs/s, 7 min 0 s left, 3 failed\n"
                                 "[45 s] 190/1,000 runs (19%), 2 runs/s, 6 min 45 s left, 3 failed\n");
    free(text);
}

static void a_watched_mean_is_absent_until_a_run_is_saved_and_stays_at_the_end(void)
{
    char *text = transcript(true, 2, "A:max");
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "3 failed, no A:max yet\r"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "3 failed, A:max 2.5 (lately 4)\n"));
    free(text);
}

SUITE(progress, TEST(a_watched_mean_is_absent_until_a_run_is_saved_and_stays_at_the_end),
      TEST(a_terminal_gets_one_line_redrawn_and_cleared), TEST(a_log_gets_plain_lines_ever_more_rarely));
