/* Moves and distances in a plane or a volume. A plane's cells, if it has any, are also its bins. */
#ifndef DROVE_SEQUENTIAL_CONTINUUM_H
#define DROVE_SEQUENTIAL_CONTINUUM_H

typedef double drove_length;

/* Bins are laid out again once there are this many times as many agents. */
enum { DROVE_REBIN_RATIO = 4, DROVE_AGENTS_PER_BIN = 3, DROVE_BINS_ALWAYS_ALLOWED = 1 << 18 };

DROVE_INLINE double drove_coordinate(const Agent *agent, int axis)
{
#if DROVE_DIMENSIONS == 3
    if (axis == 2)
        return agent->z;
#endif
    return axis ? agent->y : agent->x;
}

DROVE_INLINE uint32_t drove_bin_of(const Run *run, const Agent *agent)
{
    const drove_store *store = run->store;
    uint32_t bin = 0;
    UNROLL
    for (int axis = DROVE_DIMENSIONS - 1; axis >= 0; axis--) {
        uint32_t along = (uint32_t)(int)(drove_coordinate(agent, axis) * store->bins_per_length[axis]);
        bin = bin * store->bins[axis] + (along < store->bins[axis] ? along : store->bins[axis] - 1);
    }
    return bin;
}

#ifndef DROVE_HAS_CELLS
DROVE_INLINE double drove_bins_along(const Run *run, int axis, double length)
{
    double bins = round_down(run->sides[axis] / length);
    return bins > 1 ? bins : 1;
}

DROVE_INLINE double drove_bins_of_length(const Run *run, double length)
{
    double bins = 1;
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++)
        bins *= drove_bins_along(run, axis, length);
    return bins;
}

/* Bins are as long as the model's REACH, or else hold a few agents each if those are spread evenly. */
DROVE_INLINE double drove_bin_length(const Run *run, uint32_t agents)
{
#ifdef REACH
    const Params params = drove_params_from(run->store->values), *p = &params;
    double length = (REACH), most = 2.0 * agents > DROVE_BINS_ALWAYS_ALLOWED ? 2.0 * agents : DROVE_BINS_ALWAYS_ALLOWED;
    (void)p;
#else
    double length = 0, most = 1 + (double)agents / DROVE_AGENTS_PER_BIN;
#endif
    if (length > 0 && drove_bins_of_length(run, length) <= most)
        return length;
    length = run->sides[0] + run->sides[1] + run->sides[DROVE_DIMENSIONS - 1];
    while (drove_bins_of_length(run, length * 0.875) <= most)
        length *= 0.875;
    return length;
}

/* No loop reads the bins while its body runs, so this may come at any time. */
DROVE_APART void drove_rebin(drove_store *store, uint32_t agents)
{
    Run run;
    drove_run_open(&run, store);
    double length = drove_bin_length(&run, agents);
    uint32_t bins = (uint32_t)drove_bins_of_length(&run, length);
    if (!drove_use(store, DROVE_CELLS, bins))
        return;
    store->binned_for = agents;
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++) {
        store->bins[axis] = (uint32_t)drove_bins_along(&run, axis, length);
        store->bins_per_length[axis] = store->bins[axis] / run.sides[axis];
    }
    for (uint32_t bin = 0; bin < bins; bin++)
        run.cells[bin].drove_first = 0;
    for (Agent *agent = run.agents + 1; agent < run.agents + store->parts[DROVE_AGENTS].used; agent++)
        if (agent->is_alive)
            drove_enter(&run, agent, drove_bin_of(&run, agent));
}
#endif

DROVE_INLINE bool drove_has_place_for_one_more(const Run *run)
{
#ifndef DROVE_HAS_CELLS
    uint32_t agents = run->store->parts[DROVE_AGENTS].count;
    if (DROVE_RARE(agents / DROVE_REBIN_RATIO > run->store->binned_for))
        drove_rebin(run->store, agents);
#endif
    return true;
}

/* From 0 to just below the side: wrapped on a torus, and otherwise stopped at the edge. */
DROVE_INLINE double drove_brought_inside(const Run *run, double position, int axis)
{
    double side = run->sides[axis];
    if (!DROVE_RARE(!(position >= 0 && position < side)))
        return position;
    if (!drove_require(run, absolute(position) < DROVE_MATHS_INFINITY,
                       "an agent was moved to a place that is not finite"))
        return 0;
    if (BOUNDARY == BOUNDED)
        return position < 0 ? 0 : side * (1 - 0x1p-53);
    position -= round_down(position / side) * side;
    return position >= 0 && position < side ? position : 0;
}

DROVE_INLINE void drove_set_position(const Run *run, Agent *agent, double x, double y, double z)
{
    agent->drove_x = drove_brought_inside(run, x, 0);
    agent->drove_y = drove_brought_inside(run, y, 1);
#if DROVE_DIMENSIONS == 3
    agent->drove_z = drove_brought_inside(run, z, 2);
#endif
}

DROVE_INLINE void drove_move(const Run *run, Agent *agent, double x, double y, double z)
{
    if (drove_is_placed(run, agent))
        return;
    drove_set_position(run, agent, x, y, z);
    uint32_t bin = drove_bin_of(run, agent);
    if (bin != agent->drove_bin) {
        drove_leave(run, agent);
        drove_enter(run, agent, bin);
    }
}

#if DROVE_DIMENSIONS == 3
DROVE_INLINE void move_to(const Run *run, Agent *agent, double x, double y, double z)
{
    if (DROVE_USABLE(run, agent, "move_to"))
        drove_move(run, agent, x, y, z);
}

DROVE_INLINE void move_by(const Run *run, Agent *agent, double dx, double dy, double dz)
{
    if (DROVE_USABLE(run, agent, "move_by"))
        drove_move(run, agent, agent->x + dx, agent->y + dy, agent->z + dz);
}
#else
DROVE_INLINE void move_to(const Run *run, Agent *agent, double x, double y)
{
    if (DROVE_USABLE(run, agent, "move_to"))
        drove_move(run, agent, x, y, 0);
}

DROVE_INLINE void move_by(const Run *run, Agent *agent, double dx, double dy)
{
    if (DROVE_USABLE(run, agent, "move_by"))
        drove_move(run, agent, agent->x + dx, agent->y + dy, 0);
}
#endif

DROVE_INLINE void swap_places(const Run *run, Agent *first, Agent *second)
{
    if (!DROVE_USABLE(run, first, "swap_places") || !DROVE_USABLE(run, second, "swap_places") ||
        drove_is_placed(run, first) || drove_is_placed(run, second))
        return;
    Vector was = {first->x, first->y, drove_coordinate(first, 2)};
    drove_move(run, first, second->x, second->y, drove_coordinate(second, 2));
    drove_move(run, second, was.x, was.y, was.z);
}

DROVE_INLINE double drove_offset_along(const Run *run, const Agent *from, const Agent *to, int axis)
{
    double offset = drove_coordinate(to, axis) - drove_coordinate(from, axis), side = run->sides[axis];
    if (BOUNDARY == TORUS && absolute(offset) > side / 2)
        offset -= DROVE_MATHS_EXACT(copysign)(side, offset);
    return offset;
}

DROVE_INLINE Vector offset_to(const Run *run, const Agent *from, const Agent *to)
{
    Vector offset = {0, 0, 0};
    if (DROVE_USABLE(run, from, "offset_to") && DROVE_USABLE(run, to, "offset_to")) {
        offset.x = drove_offset_along(run, from, to, 0);
        offset.y = drove_offset_along(run, from, to, 1);
        offset.z = DROVE_DIMENSIONS == 3 ? drove_offset_along(run, from, to, DROVE_DIMENSIONS - 1) : 0;
    }
    return offset;
}

/* It equals the sum of the squares of offset_to(), and has no branch. */
DROVE_INLINE double drove_distance_squared(const Run *run, const Agent *from, const Agent *to)
{
    double sum = 0;
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++) {
        double apart = absolute(drove_coordinate(to, axis) - drove_coordinate(from, axis));
        double around = run->sides[axis] - apart;
        apart = BOUNDARY == TORUS && around < apart ? around : apart;
        DROVE_OPAQUE_REAL(apart);
        sum = axis ? sum + apart * apart : apart * apart;
    }
    return sum;
}

DROVE_INLINE double distance_to(const Run *run, const Agent *from, const Agent *to)
{
    return DROVE_USABLE(run, from, "distance_to") && DROVE_USABLE(run, to, "distance_to")
               ? square_root(drove_distance_squared(run, from, to))
               : 0;
}

DROVE_INLINE void drove_place_as_given(const Run *run, Agent *agent)
{
    drove_enter(run, agent, drove_bin_of(run, agent));
}

DROVE_INLINE double drove_random_coordinate(Run *run, int axis)
{
    return axis < DROVE_DIMENSIONS
               ? (double)(int64_t)(drove_next_bits(run, DROVE_DRAW_PLACE) >> 11) * 0x1p-53 * run->sides[axis]
               : 0;
}

DROVE_INLINE void drove_place_at_random(Run *run, Agent *agent)
{
    double x = drove_random_coordinate(run, 0);
    double y = drove_random_coordinate(run, 1);
    drove_set_position(run, agent, x, y, drove_random_coordinate(run, 2));
    drove_place_as_given(run, agent);
}

#endif
