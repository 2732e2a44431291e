/* What the serial kind offers beyond struct kind. */
#ifndef MODEL_SERIAL_H
#define MODEL_SERIAL_H

#include "model/kind.h"

/* Call the model's destroy() now, and not at the next start. */
void serial_end_run(struct world *any);

#endif
