#include "dumps/command.h"

#include "array.h"
#include "dumps/scan.h"

/* Each takes an address and a count. */
static const struct {
    const char *name;
    unsigned base; /* This is for a number with no "0x". */
    bool counts_bytes;
} commands[] = {
    /* OpenOCD */
    {"mdb", 10, false},
    {"mdh", 10, false},
    {"mdw", 10, false},
    {"mdd", 10, false},
    /* J-Link */
    {"mem", 16, true},
    {"mem8", 16, false},
    {"mem16", 16, false},
    {"mem32", 16, false},
    /* pyOCD */
    {"read8", 10, true},
    {"read16", 10, true},
    {"read32", 10, true},
    {"read64", 10, true},
    {"rb", 10, true},
    {"rh", 10, true},
    {"rw", 10, true},
    {"rd", 10, true},
};

static bool take_number(const char **text, unsigned base, uint64_t *value)
{
    *text += strspn(*text, " \t,");
    base = tl_scan_word(text, "0x") ? 16 : base;
    return tl_scan_digits(text, base, value);
}

/* This follows "x/". */
static void parse_examine(tl_dump_command *command, const char *text)
{
    tl_scan_digits(&text, 10, &command->count);
    text += strspn(text, "xbhwg");
    command->is_hexadecimal = !*text || tl_is_space(*text) || *text == 'z';
    command->has_address = take_number(&text, 10, &command->address) && !*text;
}

bool tl_dump_command_parse(tl_dump_command *command, const char *text)
{
    *command = (tl_dump_command){.is_hexadecimal = true};
    tl_scan_word(&text, "+");
    if (tl_scan_word(&text, "x/") || tl_scan_word(&text, "x /")) {
        parse_examine(command, text);
        return true;
    }
    if (!tl_scan_word(&text, "monitor "))
        tl_scan_word(&text, "mon ");
    for (size_t i = 0; i < TL_COUNT(commands); i++) {
        const char *rest = text;
        if (!tl_scan_word(&rest, commands[i].name) || !tl_scan_spaces(&rest))
            continue;
        command->counts_bytes = commands[i].counts_bytes;
        command->has_address = take_number(&rest, commands[i].base, &command->address);
        /* J-Link's help calls its count hexadecimal, but not every version agrees. The decimal
         * reading is the smaller, so it never asks for lines that were not printed. */
        unsigned base = rest[strspn(rest, "0123456789, ")] ? commands[i].base : 10;
        if (!command->has_address || !take_number(&rest, base, &command->count) || *rest)
            command->count = 0;
        return true;
    }
    return false;
}
