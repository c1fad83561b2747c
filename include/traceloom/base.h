/* What every layer shares: versions, errors and input.
 *
 * Rules for the whole library:
 * - It never prints, aborts or reads the environment, and has no mutable globals. One object serves
 *   one thread at a time unless its header says otherwise.
 * - Damaged trace is data, not an error. A negative status means that the call could not go on.
 * - A struct that starts with `size` may grow. Set it to sizeof the struct; zero in any other field
 *   means the default. A non-zero field that this version does not know is refused.
 * - Enums may gain values. Skip those that you do not know.
 * - Every `_free` and `_close` function accepts NULL, and so does every `tl_error *` parameter.
 */
#ifndef TRACELOOM_BASE_H
#define TRACELOOM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TL_BEGIN_DECLS extern "C" {
#define TL_END_DECLS }
#else
#define TL_BEGIN_DECLS
#define TL_END_DECLS
#endif

TL_BEGIN_DECLS

#define TL_VERSION "0.1.0"

/* The version of the library that is running, which may be newer than TL_VERSION. */
const char *tl_version(void);

typedef enum tl_status {
    TL_OK = 0,
    TL_ERROR_MEMORY = -1,
    TL_ERROR_ARGUMENT = -2,    /* the call or its options are wrong */
    TL_ERROR_UNSUPPORTED = -3, /* a valid configuration that this version cannot decode */
    TL_ERROR_IO = -4,
    TL_ERROR_FORMAT = -5, /* a file is not what it has to be */
    TL_ERROR_INTERRUPTED = -6,
} tl_status;

/* A static description of a status. */
const char *tl_status_text(ptrdiff_t status);

typedef struct tl_error {
    int status;      /* a tl_status */
    char text[1020]; /* names the file, the place and the cause, where there are such */
} tl_error;

/* A stable word for what would help, as in tl_warning; or "" if nothing is known to. */
const char *tl_error_remedy(const tl_error *error);

/* A cursor over borrowed bytes, which need no padding and may be cut anywhere.
 *
 * Every layer is driven in the same way: call its read function until it returns 0, which means
 * that the input is used up and nothing is ready. The layer keeps any partial frame or packet, so
 * the result never depends on where the input was cut.
 */
typedef struct tl_input {
    const uint8_t *next;
    size_t left;
    /* Where next[0] lies in its buffer. Reading advances it, so a cursor that is refilled through
     * `next` and `left` keeps counting by itself. */
    uint64_t offset;
    /* NULL, or for bytes that lie scattered in their buffer, as in frames: next[i] lies at
     * offset + places[i], which ascend. Reading then advances `places`, and `offset` stays. */
    const uint32_t *places;
    /* No bytes continue these. The layer hands over all that it holds, and takes any later input as
     * a fresh start after a break. */
    bool last;
} tl_input;

/* Where input->next[index] lies in its buffer. */
static inline uint64_t tl_input_offset(const tl_input *input, size_t index)
{
    return input->offset + (input->places ? input->places[index] : index);
}

/* Moves past `count` bytes, at most input->left. */
static inline void tl_input_skip(tl_input *input, size_t count)
{
    if (count == 0)
        return;
    input->next += count;
    input->left -= count;
    if (input->places)
        input->places += count;
    else
        input->offset += count;
}

TL_END_DECLS

#endif
