#include "io/results/printout.h"

#include "base/terminal.h"

void printout_add_cell(struct printout *printout, struct array *array, uint64_t index)
{
    text_add(&printout->line, ",", 1);
    if (!array->labels) {
        array_write_cell(array, index, &printout->line);
        return;
    }
    text_clear(&printout->cell);
    array_write_cell(array, index, &printout->cell);
    text_csv_cell(&printout->line, text_string(&printout->cell));
}

void printout_add_name(struct printout *printout, const char *name)
{
    text_add(&printout->line, ",", 1);
    text_csv_cell(&printout->line, name);
}

void printout_end_line(struct printout *printout)
{
    text_add(&printout->line, "\n", 1);
    if (printout->is_terminal)
        terminal_write(printout->out, printout->line.chars);
    else
        fwrite(printout->line.chars, 1, printout->line.length, printout->out);
    text_clear(&printout->line);
}

void printout_headings(struct printout *printout, const char *leading)
{
    text_puts(&printout->line, leading);
    for (int at = 0; at < printout->count; at++)
        printout_add_name(printout, printout->columns[at]->name);
    printout_end_line(printout);
}
