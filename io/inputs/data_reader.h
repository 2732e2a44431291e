/* What the readers behind io/inputs/data.h share. Labels may put the rows in another order, so all are held at once. */
#ifndef IO_INPUTS_DATA_READER_H
#define IO_INPUTS_DATA_READER_H

#include "io/inputs/data.h"
#include "io/inputs/table_rows.h"

struct held_row {
    char **cells;
    int count, line;
    bool starts_quoted, ends_empty;
};

/* One way through the data, as the model declares it. Where the file decides, it has no name and a count of 0. */
struct data_side {
    const char *axis;
    struct names labels; /* a count alone, if the side has one element and no axis */
};

struct data_reader {
    struct input *input;
    const struct drove_schema *schema;
    const struct drove_data_input *data;
    struct data_side sides[2];
    struct table_rows rows;
    struct held_row *held;
    int held_count;
    struct arena arena; /* of this reading */
};

/* Start, or start again, at the top of the text. */
void data_reader_rewind(struct data_reader *reader);

/* Hold the csv's latest row. */
int data_reader_hold(struct data_reader *reader);

/* One cell of each of some rows. */
struct names data_reader_column(struct data_reader *reader, const struct held_row *rows, int count, int column);

/* Fail, naming both shapes. `advice` follows. */
int data_reader_refuse_shape(struct data_reader *reader, const char *found, const char *advice);

/* Give the place in the file of each of a side's `count` elements. `given` are the file's labels, and may be none.
 * `what` is "rows" or "columns". */
int data_reader_order(struct data_reader *reader, const struct data_side *side, struct names given, int count,
                      const char *what, const int **order);

/* Fill the input's table: its row y from rows[row_order[y]], and its column x from the cell cells[x]. `names` say what
 * each column holds, or else one says it for all. */
int data_reader_fill(struct data_reader *reader, const struct held_row *rows, const int *row_order, int height,
                     const int *cells, int width, struct names names);

/* A table with these columns, among any others. */
int data_read_columns(struct data_reader *reader, struct names columns);

/* A vector or a matrix. */
int data_read_array(struct data_reader *reader);

#endif
