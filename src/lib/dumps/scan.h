/* Taking words and numbers from the start of a line, whatever the locale. */
#ifndef TRACELOOM_DUMPS_SCAN_H
#define TRACELOOM_DUMPS_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool tl_is_space(char letter)
{
    return letter == ' ' || letter == '\t';
}

static inline char tl_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Returns 16 for what is no digit. */
static inline unsigned tl_digit(char letter)
{
    char lower = tl_lower(letter);
    return letter >= '0' && letter <= '9' ? (unsigned)(letter - '0')
           : lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10)
                                          : 16;
}

/* Returns the byte that two hexadecimal digits spell. */
static inline uint8_t tl_hex_byte(const char *digits)
{
    return (uint8_t)(tl_digit(digits[0]) << 4 | tl_digit(digits[1]));
}

/* Each of these moves `text` past what it takes. This one returns how many spaces there were. */
static inline size_t tl_scan_spaces(const char **text)
{
    const char *start = *text;
    while (tl_is_space(**text))
        ++*text;
    return (size_t)(*text - start);
}

/* Takes a word in either case, or nothing. */
static inline bool tl_scan_word(const char **text, const char *word)
{
    size_t size = 0;
    while (word[size] && tl_lower((*text)[size]) == tl_lower(word[size]))
        size++;
    *text += word[size] ? 0 : size;
    return !word[size];
}

/* Returns how many digits there were. A number that is too long wraps. */
static inline size_t tl_scan_digits(const char **text, unsigned base, uint64_t *value)
{
    const char *start = *text;
    for (*value = 0; tl_digit(**text) < base; ++*text)
        *value = *value * base + tl_digit(**text);
    return (size_t)(*text - start);
}

/* These two ignore case. */
static inline bool tl_is_word(const char *text, const char *word)
{
    return tl_scan_word(&text, word) && !*text;
}

static inline bool tl_mentions(const char *text, const char *word)
{
    while (*text && !tl_scan_word(&(const char *){text}, word))
        text++;
    return *text;
}

#endif
