extern "C" {
#include "plan/sobol_table.h"
}

#include <boost/random/sobol.hpp>

using table = boost::random::default_sobol_table;

uint32_t sobol_table_polynomial(int dimension)
{
    return table::polynomial(static_cast<size_t>(dimension) - 1);
}

uint32_t sobol_table_start(int dimension, int index)
{
    return table::minit(static_cast<size_t>(dimension) - 1, static_cast<size_t>(index));
}
