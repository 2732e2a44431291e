/* The parts of the API that agents and networks share, each of which exists only if the model asks for it. */
#ifndef DROVE_PHASED_MEMBER_API_H
#define DROVE_PHASED_MEMBER_API_H

#ifdef READS_BY_ID
#include "phased/by_id.h"
#endif
#ifdef DROVE_HAS_MESSAGES
#include "phased/messages.h"
#endif

#endif
