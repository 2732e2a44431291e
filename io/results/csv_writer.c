#include "io/results/csv_writer.h"

#include "base/hash.h"
#include "base/terminal.h"
#include "io/results/numerals.h"

void csv_writer_free(struct csv_writer *writer)
{
    text_free(&writer->line);
    text_free(&writer->cell);
    for (int at = 0; at < CSV_RECENT_CELLS; at++)
        text_free(&writer->recent[at].text);
}

void csv_writer_add_count(struct csv_writer *writer, uint64_t count)
{
    text_add(&writer->line, ",", 1);
    numerals_add_unsigned(&writer->line, count);
}

void csv_writer_begin_run(struct csv_writer *writer, uint64_t run)
{
    numerals_add_unsigned(&writer->line, run);
    csv_writer_add_count(writer, run / writer->results->replicates);
    csv_writer_add_count(writer, run % writer->results->replicates);
}

static void format_cell(struct csv_writer *writer, struct array *array, uint64_t index, struct text *out)
{
    text_add(out, ",", 1);
    if (!array->labels) {
        array_write_cell(array, index, out);
        return;
    }
    text_clear(&writer->cell);
    array_write_cell(array, index, &writer->cell);
    text_csv_cell(out, text_string(&writer->cell));
}

void csv_writer_add_cell(struct csv_writer *writer, struct array *array, uint64_t index)
{
    if (array->type != CELL_REAL && !array->labels) {
        format_cell(writer, array, index, &writer->line);
        return;
    }
    uint64_t bits = array_at(array, index).bits;
    struct csv_cell *recent = &writer->recent[drove_hash_mix(bits + (uintptr_t)array->labels) % CSV_RECENT_CELLS];
    if (!recent->text.length || recent->bits != bits || recent->labels != array->labels) {
        recent->labels = array->labels;
        recent->bits = bits;
        text_clear(&recent->text);
        format_cell(writer, array, index, &recent->text);
    }
    text_add(&writer->line, recent->text.chars, recent->text.length);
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
