/* Functions, source lines and disassembly of the code that a capture ran. */
#ifndef TRACELOOM_SYMBOLS_H
#define TRACELOOM_SYMBOLS_H

#include <traceloom/capture.h>

TL_BEGIN_DECLS

/* Its strings last until the capture is closed. They come from files, so escape them. */
typedef struct tl_place {
    const char *function; /* demangled; NULL if no symbol covers the address */
    uint64_t start;       /* the addresses, as they ran, that have the same answer for `function` */
    uint64_t end;
    const char *source_file; /* after the capture's source maps; or NULL */
    const char *inlined;     /* the innermost function that was inlined here, or NULL */
    unsigned line;
} tl_place;

/* Looks an address up in the file that tl_origin_code_file() gave for it, which may be NULL. The
 * last three fields are filled only `with_line`, which first reads all of the file's DWARF. Any
 * thread may call it. Separate debug files are found by libdw, which asks a debuginfod server if
 * DEBUGINFOD_URLS names one. */
tl_place tl_code_file_locate(const tl_code_file *file, uint64_t address, bool with_line);

/* The same with its line, as seen from outside so many of the inlined functions: the line is that
 * of the call which was inlined. Count `levels` up from 0 until `inlined` is NULL to get each
 * frame. */
tl_place tl_code_file_locate_outer(const tl_code_file *file, uint64_t address, size_t levels);

typedef struct tl_disassembler tl_disassembler;

enum { TL_DISASSEMBLY_SIZE = 200 };

/* NULL without memory, or if Capstone's shared library cannot be loaded. */
tl_disassembler *tl_disassembler_new(tl_error *error);
void tl_disassembler_free(tl_disassembler *disassembler);

/* Writes one instruction to a string with room for TL_DISASSEMBLY_SIZE, and returns its size in
 * bytes. An opcode that is not known is written as ".inst 0x...". */
size_t tl_disassembler_read(tl_disassembler *disassembler, const tl_code_file *file, tl_core core,
                            tl_isa isa, uint64_t address, char *text);

TL_END_DECLS

#endif
