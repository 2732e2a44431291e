#include "model/kind.h"

#include "model/automaton.h"

const struct kind *kind_of(const struct model *model)
{
    static const struct kind *const kinds[] = {[KIND_AUTOMATON] = &automaton_kind};
    return kinds[model->kind];
}
