#include "formats/uia/format.h"

#include <inttypes.h>
#include <traceloom/symbols.h>

enum { WIDEST = 200, DEEPEST = 9 };

typedef struct formatter {
    tl_text *text;
    const tl_uia_build *build;
    tl_fields arguments;
    bool complete;
} formatter;

typedef struct conversion {
    bool left;
    bool zeros;
    bool alternate;
    const char *sign;
    int width;
    int precision; /* -1 if there is none */
} conversion;

static int read_size(formatter *self, const char **at)
{
    int size = 0;
    if (**at == '*') {
        int32_t given = (int32_t)tl_take32(&self->arguments);
        ++*at;
        return given > WIDEST ? WIDEST : given < -WIDEST ? -WIDEST : given;
    }
    for (; **at >= '0' && **at <= '9'; ++*at)
        size = size < WIDEST ? size * 10 + **at - '0' : size;
    return size < WIDEST ? size : WIDEST;
}

static conversion read_conversion(formatter *self, const char **at)
{
    conversion how = {.sign = "", .precision = -1};
    for (; **at && strchr("-0+#", **at); ++*at) {
        how.left |= **at == '-';
        how.zeros |= **at == '0';
        how.alternate |= **at == '#';
        how.sign = **at == '+' ? "+" : how.sign;
    }
    how.width = read_size(self, at);
    how.left |= how.width < 0;
    how.width = abs(how.width);
    if (**at == '.') {
        ++*at;
        how.precision = read_size(self, at);
    }
    *at += strspn(*at, "lh");
    return how;
}

static void add_padded(formatter *self, conversion how, const char *prefix, const char *body,
                       size_t size)
{
    int spare = how.width - (int)(strlen(prefix) + size);
    spare = spare > 0 ? spare : 0;
    tl_text_format(self->text, "%*s%s", how.left || how.zeros ? 0 : spare, "", prefix);
    for (int i = 0; how.zeros && !how.left && i < spare; i++)
        tl_text_add(self->text, "0");
    tl_text_format(self->text, "%.*s%*s", (int)size, body, how.left ? spare : 0, "");
}

static void add_number(formatter *self, conversion how, char letter, uint32_t value)
{
    char digits[2 * WIDEST];
    bool is_signed = letter == 'd' || letter == 'i' || letter == 'f';
    bool negative = is_signed && value >> 31;
    const char *prefix = negative ? "-" : is_signed ? how.sign : letter == 'p' ? "@" : "";
    if (letter == 'f') {
        float real;
        value &= INT32_MAX;
        memcpy(&real, &value, sizeof real);
        snprintf(digits, sizeof digits, "%.*f", how.precision, (double)real);
    } else {
        how.zeros &= how.precision < 0;
        prefix = how.alternate && letter == 'x' && value ? "0x" : prefix;
        snprintf(digits, sizeof digits,
                 letter == 'x' || letter == 'p' ? "%.*" PRIx32
                 : letter == 'X'                ? "%.*" PRIX32
                 : letter == 'o'                ? "%.*" PRIo32
                                                : "%.*" PRIu32,
                 how.precision, negative ? 0 - value : value);
    }
    add_padded(self, how, prefix, digits, strlen(digits));
}

/* NULL, having written the address in its place. */
static const char *take_string(formatter *self)
{
    uint32_t address = tl_take32(&self->arguments);
    const char *string = tl_uia_string(self->build, self->arguments.big_endian, address);
    if (!string)
        tl_text_format(self->text, "<string at 0x%" PRIx32 ">", address);
    self->complete &= string || !address;
    return string;
}

static void add_string(formatter *self, conversion how)
{
    const char *string = take_string(self);
    how.zeros = false;
    if (string)
        add_padded(self, how, "", string,
                   strnlen(string, how.precision < 0 ? TL_TEXT_MOST : (size_t)how.precision));
}

static void add_function(formatter *self)
{
    uint32_t address = tl_take32(&self->arguments);
    tl_fields bytes;
    const tl_placement *placement =
        tl_uia_memory(self->build, self->arguments.big_endian, address, &bytes);
    const char *name =
        tl_code_file_locate(placement ? &placement->file : NULL, address, false).function;
    if (name)
        tl_text_format(self->text, "%.*s", TL_TEXT_MOST, name);
    else
        tl_text_format(self->text, "0x%" PRIx32, address);
}

/* Returns a format that takes the next arguments, or NULL. */
static const char *add_extension(formatter *self, char letter)
{
    if (letter == 'F')
        return "\"%s\", line %d: ";
    if (letter == 'A')
        add_function(self);
    if (letter != 'S')
        return letter == 'L' ? "%p" : NULL;
    const char *format = take_string(self);
    /* Without their format, the values are still worth having. */
    while (!format && self->arguments.left)
        tl_text_format(self->text, " 0x%" PRIx32, tl_take32(&self->arguments));
    return format;
}

/* Takes what follows a percent sign. Returns as add_extension(). */
static const char *convert(formatter *self, const char **at)
{
    const char *start = *at - 1;
    conversion how = read_conversion(self, at);
    char letter = **at;
    bool extension = letter == '$' && (*at)[1] && strchr("SFLA", (*at)[1]);
    bool known = extension || (letter && strchr("diuxXopfcs_", letter));
    *at += extension ? 2 : known || letter == '%';
    if (!known || !self->arguments.left) {
        tl_text_add_bytes(self->text, start, letter == '%' ? 1 : (size_t)(*at - start));
    } else if (extension) {
        return add_extension(self, (*at)[-1]);
    } else if (letter == 's') {
        add_string(self, how);
    } else if (letter == 'c') {
        char character = (char)tl_take32(&self->arguments);
        add_padded(self, how, "", &character, 1);
    } else if (letter == '_') {
        tl_take32(&self->arguments);
    } else {
        add_number(self, how, letter, tl_take32(&self->arguments));
    }
    return NULL;
}

bool tl_uia_format(tl_text *text, const tl_uia_build *build, const char *format,
                   tl_fields arguments)
{
    formatter self = {text, build, arguments, true};
    const char *nested[DEEPEST + 1] = {format};
    size_t most = text->size + TL_TEXT_MOST;
    for (size_t depth = 1; depth && text->size < most && !text->failed;) {
        const char **at = &nested[depth - 1];
        size_t plain = strcspn(*at, "%");
        tl_text_add_bytes(text, *at, plain);
        *at += plain;
        if (!*(*at)++)
            depth--;
        else if ((nested[depth] = convert(&self, at)) && depth < DEEPEST)
            depth++;
    }
    return self.complete;
}
