#include "io/results/csv_writer.h"

#include "base/terminal.h"

void csv_writer_add_cell(struct csv_writer *writer, struct array *array, uint64_t index)
{
    text_add(&writer->line, ",", 1);
    if (!array->labels) {
        array_write_cell(array, index, &writer->line);
        return;
    }
    text_clear(&writer->cell);
    array_write_cell(array, index, &writer->cell);
    text_csv_cell(&writer->line, text_string(&writer->cell));
}

void csv_writer_add_name(struct csv_writer *writer, const char *name)
{
    text_add(&writer->line, ",", 1);
    text_csv_cell(&writer->line, name);
}

void csv_writer_end_line(struct csv_writer *writer)
{
    text_add(&writer->line, "\n", 1);
    if (writer->is_terminal)
        terminal_write(writer->out, writer->line.chars);
    else
        fwrite(writer->line.chars, 1, writer->line.length, writer->out);
    text_clear(&writer->line);
}

void csv_writer_headings(struct csv_writer *writer, const char *leading)
{
    text_puts(&writer->line, leading);
    for (int at = 0; at < writer->count; at++)
        csv_writer_add_name(writer, writer->columns[at]->name);
    csv_writer_end_line(writer);
}
