#include "core/encoding/yaml_write.h"

#include "core/base/utf8.h"
#include "core/encoding/doc.h"
#include "core/encoding/yaml_scalar.h"

#include <yaml.h>

struct writer {
    struct arena scratch;
    yaml_emitter_t emitter;
    yaml_event_t event;
};

static int append(void *out, unsigned char *bytes, size_t length)
{
    buf_add(out, (const char *)bytes, length);
    return 1;
}

static void emit(struct writer *writer, int initialized)
{
    if (initialized)
        yaml_emitter_emit(&writer->emitter, &writer->event);
}

/* Dates and base-60 numbers are text to kubectl, but not to other readers. */
static bool reads_as_something_else(const char *text, size_t length)
{
    json_t *resolved = yaml_resolve(text, length);
    bool is_text = json_is_string(resolved);

    json_decref(resolved);
    return !is_text || streq(text, "<<") || streq(text, "=") ||
           (strspn(text, DECIMAL_DIGITS) == 4 && text[4] == '-') ||
           !text[strspn(text, "+-0123456789:._")] || starts_with(text, "0x") ||
           !text[strspn(text, "+-0123456789.eE")];
}

static yaml_scalar_style_t style_for(const char *text, size_t length)
{
    bool several_lines = false;

    for (const char *at = text; at < text + length;) {
        uint32_t character = utf8_next(&at);

        if (character != '\n' && utf8_is_control(character))
            return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
        several_lines |= character == '\n';
    }
    if (several_lines && !ends_with(text, "\n\n") && length > 1)
        return YAML_LITERAL_SCALAR_STYLE;
    return several_lines || reads_as_something_else(text, length) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                                  : YAML_ANY_SCALAR_STYLE;
}

static void write_scalar(struct writer *writer, const char *text, size_t length,
                         yaml_scalar_style_t style)
{
    yaml_char_t *copy = (yaml_char_t *)arena_strndup(&writer->scratch, text, length);

    emit(writer,
         yaml_scalar_event_initialize(&writer->event, NULL, NULL, copy, (int)length, 1, 1, style));
}

/* The shortest form that reads back as the same number. */
static const char *real_text(struct arena *arena, double value)
{
    const char *text = arena_printf(arena, "%.15g", value);

    return strtod(text, NULL) == value ? text : arena_printf(arena, "%.17g", value);
}

static void write_value(struct writer *writer, const json_t *value)
{
    const char *text = json_string_value(value);

    if (json_is_object(value)) {
        string_list keys = doc_keys(&writer->scratch, value);

        strings_sort_bytewise(&keys);
        emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                         YAML_BLOCK_MAPPING_STYLE));
        vec_each(key, &keys) {
            write_scalar(writer, *key, strlen(*key), style_for(*key, strlen(*key)));
            write_value(writer, json_object_get(value, *key));
        }
        emit(writer, yaml_mapping_end_event_initialize(&writer->event));
    } else if (json_is_array(value)) {
        emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                          YAML_BLOCK_SEQUENCE_STYLE));
        for (size_t i = 0; i < json_array_size(value); i++)
            write_value(writer, json_array_get(value, i));
        emit(writer, yaml_sequence_end_event_initialize(&writer->event));
    } else if (text) {
        write_scalar(writer, text, json_string_length(value),
                     style_for(text, json_string_length(value)));
    } else {
        text = json_is_real(value) ? real_text(&writer->scratch, json_real_value(value))
                                   : doc_dump(&writer->scratch, value);
        write_scalar(writer, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
    }
}

/* libyaml passes those that reorder a line. style_for has put them all within double quotes. */
static const char *controls_escaped(struct arena *arena, const char *text)
{
    struct buf out = { 0 };

    for (const char *at = text, *start = at; *at; start = at) {
        uint32_t character = utf8_next(&at);

        if (character >= 0x80 && utf8_is_control(character))
            buf_printf(&out, character > 0xffff ? "\\U%08X" : "\\u%04X", character);
        else
            buf_add(&out, start, (size_t)(at - start));
    }
    return buf_finish(&out, arena);
}

const char *yaml_text(struct arena *arena, const json_t *value)
{
    struct writer writer = { 0 };
    struct buf out = { 0 };
    const char *text;

    if (!value)
        return "";
    yaml_emitter_initialize(&writer.emitter);
    yaml_emitter_set_output(&writer.emitter, append, &out);
    yaml_emitter_set_unicode(&writer.emitter, 1);
    yaml_emitter_set_width(&writer.emitter, -1);
    emit(&writer, yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING));
    emit(&writer, yaml_document_start_event_initialize(&writer.event, NULL, NULL, NULL, 1));
    write_value(&writer, value);
    emit(&writer, yaml_document_end_event_initialize(&writer.event, 1));
    yaml_emitter_delete(&writer.emitter);
    text = controls_escaped(arena, buf_finish(&out, &writer.scratch));
    arena_release(&writer.scratch);
    return text;
}
