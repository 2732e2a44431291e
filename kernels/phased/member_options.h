/* The declarations that agents and networks share. Their headers include this first. */
#ifndef DROVE_PHASED_MEMBER_OPTIONS_H
#define DROVE_PHASED_MEMBER_OPTIONS_H

#ifdef SENSED_IF
#ifndef SENSES
#error "SENSED_IF needs SENSES"
#endif
#define DROVE_HIDES_MEMBERS
#endif

#ifdef MESSAGE_FIELDS
#ifndef MAX_MEAN_MESSAGES
#define MAX_MEAN_MESSAGES 4
#endif
#define DROVE_HAS_MESSAGES
#define DROVE_MESSAGE_PARAM \
    REAL(max_mean_messages, MAX_MEAN_MESSAGES, 0, 1e9, "Room for one stage's messages, for each agent or node")
#else
#define DROVE_MESSAGE_PARAM
#endif

#endif
