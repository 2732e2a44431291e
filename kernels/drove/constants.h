/* The constants that every kind of model may use. */
#ifndef DROVE_CONSTANTS_H
#define DROVE_CONSTANTS_H

/* The values of BOUNDARY. They are macros, because the preprocessor tests them. */
#define BOUNDED 1
#define TORUS 2

/* The most agents or nodes in a run. */
enum { MAX_MEMBERS = 200000000 };

#endif
