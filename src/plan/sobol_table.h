/* Joe and Kuo's (2008) parameters of the Sobol sequence, as Boost has them. */
#ifndef PLAN_SOBOL_TABLE_H
#define PLAN_SOBOL_TABLE_H

#include <stdint.h>

/* The primitive polynomial of a dimension from 1 on, as bits, and its odd starting numbers, of which there are as many
 * as its degree. */
uint32_t sobol_table_polynomial(int dimension);
uint32_t sobol_table_start(int dimension, int index);

#endif
