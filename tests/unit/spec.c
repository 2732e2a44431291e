#include "tests/unit/unit.h"

#include <stdio.h>

#define SIR "model='sir'\n"
#define FACTOR(text) SIR "[[block]]\nfactors=[{param='infection_rate', " text "}]"

static void mistakes_are_named_with_their_line(void)
{
    static const char *const cases[][2] = {
        {"model='ising'\n[[block]]\nfactors=[{param='grid_width', values=[8, 9, 10]}]",
         "cannot run on 9 by 1024 cells"},
        {"model='sri'", "spec:1: unknown model 'sri'; did you mean 'sir'?"},
        {"[run]\nsteps=1", "needs the key 'model'"},
        {SIR "[run\n", "spec:2: this is not valid TOML"},
        {SIR "[run]\nstep=5", "spec:3: unknown key 'step'; did you mean 'steps'?"},
        {SIR "[run]\nsteps=-1", "spec:3: steps must be a whole number"},
        {SIR "[run]\nreplicates=0", "spec:3: replicates must be"},
        {SIR "[run]\nsteps=[1]", "spec:3: steps must be a single value"},
        {SIR "[run]\nsteps=2000000000\nwarmup=1", "spec:4: warmup plus steps"},
        {SIR "steps=5", "spec:2: unknown key 'steps'; did you mean 'steps' under [run]?"},
        {SIR "[run]\nseed=5", "spec:3: unknown key 'seed'; did you mean 'root' under [seeds]?"},
        {"model=sir", "spec:1: this is not valid TOML"},
        {"model=sir", "needs straight quotes"},
        {"model\xC2\xA0='sir'", "no-break space"},
        {"```toml\n" SIR, "code fences"},
        {"model='virus_network'\nset.network=6", "unknown value of network: '6'"},
        {SIR "[run]\nsteps=2000000000", "spec:3: one run's series"},
        {SIR "[run]\ntimeout_s=0", "spec:3: timeout_s"},
        {SIR "[run]\nstop='Infected = 0'", "spec:3: cannot read the condition"},
        {SIR "[run]\nstop={condition='infected<=0'}", "spec:3: unknown stat 'infected'; did you mean 'Infected'?"},
        {SIR "[set]\n\ninfection_rte=0.1", "spec:4: unknown parameter 'infection_rte'; did you mean 'infection_rate'?"},
        {SIR "[set]\ninfection_rate=nan", "spec:3: infection_rate must be a finite number"},
        {SIR "[set]\ngrid_width=16385", "spec:3: grid_width must be from 1 to 16384"},
        {SIR "[set]\ngrid_width=1.5", "spec:3: grid_width must be a whole number"},
        {SIR "[set]\ngrid_width=[1, 2]", "spec:3: [set] gives grid_width one value"},
        {SIR "[measure]\nstats_every=2\nseries_every=3", "spec:4: series_every (3)"},
        {SIR "[measure]\nreducers=[{column='Infected', kinds=['argmx']}]", "spec:3: unknown reducer 'argmx'"},
        {SIR "[measure]\nreducers=[{column='Infected', kinds=['mean@9..1']}]", "spec:3: cannot read the reducer"},
        {SIR "[seeds]\nscheme='shared'", "spec:3: unknown scheme"},
        {SIR "[[action]]\nid='seed_outbreak'", "spec:2: action needs the key 'tick'"},
        {SIR "action=[{id='seed_outbreak', tick=1},\n{id='seed_outbreak', tick=2}]",
         "spec:3: action.seed_outbreak is listed twice"},
        {SIR "[search]\nmax_evaluations=9\nspace=[{param='infection_rate', range={min=0, max=1}}]\nalgorithm='pse'\n"
             "pse={x_axis={column='Infected:max', cells=5000}, y_axis={column='Infected:min', cells=5000}}",
         "spec:6: the two axes make more than 16777216 cells"},
        {SIR "action=[{id='seed_outbreak', name='a/b', tick=1}]", "spec:2: an action's name"},
        {SIR "[block]\ndesign='zip'", "write [[block]]"},
        {SIR "[[block]]\nsamples=4", "spec:3: samples does not apply"},
        {SIR "[[block]]\ndesign='lhs'", "spec:2: block needs the key 'samples'"},
        {SIR "[[block]]\ndesign='table'\ntable_text='''\ninfection_rate\n0.1\n7\n'''",
         "spec:7: infection_rate must be from"},
        {SIR
         "[[block]]\ndesign='zip'\nfactors=[{param='grid_width', values=[1]},\n{param='grid_height', values=[1, 2]}]",
         "spec:5: a zip needs"},
        {SIR "[[block]]\ndesign='morris'\nsamples=4\nlevels=5", "spec:5: levels must be even"},
        {SIR "[[block]]\ndesign='saltelli'\nsamples=4\nlevels=4", "spec:5: levels does not apply"},
        {SIR "[[block]]\ndesign='saltelli'\nsamples=1", "spec:4: samples must be"},
        {SIR "[[block]]\ndesign='oat'\nsamples=4\ndesign_seed=1", "spec:5: design_seed does not apply"},
        {SIR "[[block]]\ndesign='oat'", "spec:2: the design oat needs at least one factor"},
        {SIR "[[block]]\ndesign='oat'\n[[block]]\ndesign='morris'", "spec:4: a spec can have only one block of"},
        {FACTOR("values=[0.1]") "\ndesign='morris'\nsamples=4", "spec:3: infection_rate has only one value"},
        {SIR "[execution]\nmemory='lots'", "spec:3: memory must be a size"},
        {FACTOR("range={min=0, max=1, step=0}"), "spec:3: the step of infection_rate must be above 0"},
        {FACTOR("range={min=0, max=1, step=-0.1}"), "spec:3: the step of infection_rate must be above 0"},
        {FACTOR("range={min=0, max=1, step=nan}"), "spec:3: the step of infection_rate must be a finite number"},
        {FACTOR("range={min=0, max=1, step=1e-300}"), "more than 10^12 levels"},
        {FACTOR("range={min=1, max=0, step=0.1}"), "the range of infection_rate runs backwards"},
        {FACTOR("range={min=0, max=1}"), "the range of infection_rate needs a step"},
        {FACTOR("range={min=0, max=1, step=2}, scale='log'"), "a log scale needs"},
        {FACTOR("values=[]"), "infection_rate has no values"},
        {FACTOR("values=[0.1], levels='all'"), "exactly one of"},
        {FACTOR("levels='all'"), "is for a bool or a choice"},
        {FACTOR("range={min=0, max=1, step=1e-11}}, {param='recovery_rate', range={min=0, max=1, step=1e-11}"),
         "10^12 runs"},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        struct error err = {{0}};
        struct study *study = unit_try_study(cases[at][0], NULL, &err);
        if (study || !strstr(err.text, cases[at][1]))
            printf("\nexpected '%s', got '%s'\n", cases[at][1], err.text);
        CU_ASSERT(!study && strstr(err.text, cases[at][1]));
        study_destroy(study);
    }
}

static void doubts_are_warnings(void)
{
    static const char *const cases[][2] = {
        {SIR "action=[{id='seed_outbreak', tick=1001}]", "past the last tick"},
        {FACTOR("range={min=0, max=1, step=0.3}"), "end at 0.9"},
        {FACTOR("range={min=0, max=1}") "\ndesign='saltelli'\nsamples=100", "try 64 or 128"},
        {FACTOR("range={min=0, max=1}") "\ndesign='sobol'\nsamples=3", "try 2 or 4"},
        {FACTOR("values=[0, 0.5, 1]") "\ndesign='morris'\nsamples=3\nlevels=2", "only 2 of the 3 values"},
        {SIR "[measure]\nreducers=[{column='Infected', kinds=['mean@2000..3000']}]", "covers no sampled tick"},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        struct study *study = unit_study("%s", cases[at][0]);
        CU_ASSERT_PTR_NOT_NULL(strstr(text_string(&study->warnings), cases[at][1]));
        study_destroy(study);
    }
    struct study *study = unit_study("model='gpu_ising'");
    CU_ASSERT(study->warnings.length == 0 && strcmp(study->entry->name, "ising") == 0);
    study_destroy(study);
}

static void the_resolved_spec_gives_the_same_study(void)
{
    static const char *const specs[] = {
        "model='probe'\n[seeds]\nroot='18446744073709551615'\n[set]\nlabel='a,\"b\"'\noffset=1e-300\n"
        "[[block]]\nfactors=[{param='label', levels='all'}, {param='loaded', levels='all'}]\n"
        "[[block]]\ndesign='lhs'\nsamples=5\nfactors=[{param='offset', range={min=1, max=9}, scale='log'}]\n"
        "[[block]]\ndesign='table'\ntable_text=\"bias,label\\n0.30000000000000004,two words\"",
        FACTOR("values=[0.1, 0.2]") "\ndesign='oat'\n[set]\ninfection_rate=0.7",
        FACTOR("range={min=0.1, max=0.2}") "\ndesign='oat'\nsamples=3",
        SIR "[run]\nwarmup=3\nstop={condition='Infected != 1e3', min_tick=4}\n[[action]]\nid='seed_outbreak'\n"
            "name='wave\"2'\ntick=5\n[[block]]\nfactors=[{action='wave\"2', range={min=1, max=9, step=4}}]",
    };
    for (int at = 0; at < COUNT_OF(specs); at++) {
        struct study *study = unit_study("%s", specs[at]), *again = unit_study("%s", study->resolved.chars);
        CU_ASSERT_STRING_EQUAL(study->resolved.chars, again->resolved.chars);
        CU_ASSERT_EQUAL_FATAL(study->plan.configs, again->plan.configs);
        for (uint64_t config = 0; config < study->plan.configs; config++) {
            double first[MAX_COLUMNS], second[MAX_COLUMNS];
            CU_ASSERT_EQUAL(plan_example(&study->plan, config, first), plan_example(&again->plan, config, second));
            for (int column = 0; column < plan_column_count(&study->plan); column++)
                CU_ASSERT_EQUAL(first[column], second[column]);
        }
        study_destroy(study);
        study_destroy(again);
    }
}

static void settings_that_henad_takes_are_taken(void)
{
    static const char *const searches[] = {
        "'genetic'\ngenetic={population=65536, elite_count=20000, tournament_size=500, mutation_scale=1.5}",
        "'genetic'\ngenetic={population=1, elite_count=0, reevaluate_fraction=1, mutation_scale=1e-12}",
        "'hill_climb'\nhill_climb={mutation_scale=2, patience=4294967295}",
        ("'pse'\npse={initial_samples=0, mutation_scale=3, x_axis={column='Infected:max', cells=4, min=0, max=9},"
         "y_axis={column='Infected:min', cells=5000, min=0, max=9}}")};
    for (int at = 0; at < COUNT_OF(searches); at++)
        study_destroy(unit_study(SIR "[search]\nmax_evaluations=9\nobjective.column='Infected:max'\n"
                                     "space=[{param='infection_rate', range={min=0, max=1}}]\nalgorithm=%s",
                                 searches[at]));
    study_destroy(unit_study(SIR "action=[{id='seed_outbreak', name='second wave', tick=1}]"));
    struct study *study = unit_study("model='virus_network'\nset.network=1");
    CU_ASSERT_PTR_NOT_NULL(strstr(study->resolved.chars, "network = \"Geometric\""));
    study_destroy(study);
}

static void a_spec_with_kept_inputs_opens_no_file(void)
{
    struct error err = {{0}};
    CU_ASSERT_PTR_NULL(unit_try_study(SIR "[[block]]\ndesign='table'\nfile='design.csv'", "", &err));
    CU_ASSERT_PTR_NOT_NULL(strstr(err.text, "spec:4: a resolved spec holds its tables"));
}

SUITE(spec, TEST(a_spec_with_kept_inputs_opens_no_file), TEST(mistakes_are_named_with_their_line),
      TEST(doubts_are_warnings), TEST(settings_that_henad_takes_are_taken),
      TEST(the_resolved_spec_gives_the_same_study));
