/* The header of an ESRI ASCII grid, or of Surfer's, which says the same in another way. */
#ifndef IO_INPUTS_ESRI_HEADER_H
#define IO_INPUTS_ESRI_HEADER_H

#include "model/input.h"

enum { ESRI_COLUMNS, ESRI_ROWS, ESRI_NO_DATA, ESRI_KEYS = 10 };

/* Zeroed if there is none. */
struct esri_header {
    bool is_there;
    struct {
        double value; /* NaN if it is no number */
        int line;     /* 0 if the header lacks it */
    } keys[ESRI_KEYS];
    char no_data[32]; /* as it is written, if it is no number, as * and -inf are not */
};

/* Read it from the start of `text`, and blank it out so that it has no say in what the separator is. */
int esri_take_header(char *text, const char *path, struct esri_header *header, struct error *err);

/* Whether the cells below it are parted by blanks, so that any commas are decimal marks, as ArcGIS may write them. */
bool esri_has_decimal_commas(const char *cells);

/* The format lets lines break anywhere. Give each row of cells one line, if blanks part as many as the header says.
 * Returns whether the lines were changed. */
bool esri_rewrap(const struct esri_header *header, char *cells);

/* Fails if it gives another size than the cells have. */
int esri_check_size(const struct esri_header *header, const struct input_table *table, const char *path,
                    struct error *err);

#endif
