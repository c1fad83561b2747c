#include "code/frame_rules.h"

#include "bytes.h"
#include "code/debug_session.h"
#include "code/symbols.h"

#include <dwarf.h>

enum { WORD = 4, PLATFORM_REGISTER = 9 };

typedef struct tl_frame_file {
    tl_debug_session session;
    Dwarf_CFI *tables[2]; /* These are .debug_frame and .eh_frame, or NULL. */
} frame_file;

/* The linker leaves the entries of the functions that it drops at address 0. Where flash starts
 * there, libdw would take them for those of the first functions, so they are made empty. */
static void empty_dropped_entries(Elf *elf)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(tl_elf_section_named(elf, ".debug_frame", &header), NULL);
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next;
         data && data->d_buf && !dwarf_next_cfi(identity, data, false, at, &next, &entry);
         at = next)
        if (!dwarf_cfi_cie_p(&entry) && entry.fde.end - entry.fde.start >= (ptrdiff_t)2 * WORD &&
            !tl_load32(entry.fde.start))
            memset((uint8_t *)entry.fde.start + WORD, 0, WORD);
}

static void open_tables(frame_file *file, tl_binary *binary, tl_symbols *symbols)
{
    uint64_t span[2];
    Dwarf_Addr bias;
    tl_debug_session *session = &file->session;
    if (!tl_debug_open(session, binary, &symbols->pool, TL_DEBUG_LINES)) {
        tl_debug_close(session);
        if (!tl_debug_open(session, binary, &symbols->pool, TL_DEBUG_SYMBOLS))
            return;
    }
    Dwarf *entries = tl_debug_entries(session);
    if (entries && (!tl_symbol_at(symbols, 0, span) || tl_marker_at(symbols, 0) == 'd'))
        empty_dropped_entries(dwarf_getelf(entries));
    file->tables[0] = dwfl_module_dwarf_cfi(session->module, &bias);
    file->tables[1] = dwfl_module_eh_cfi(session->module, &bias);
}

/* Returns NULL without memory. */
static const frame_file *file_of(tl_frame_files *files, tl_binary *binary)
{
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i]->session.binary == binary)
            return files->items[i];
    frame_file *file = tl_symbols_of(binary) == binary->symbols ? calloc(1, sizeof *file) : NULL;
    if (!file || !tl_vector_add(files, file)) {
        files->failed = true;
        free(file);
        return NULL;
    }
    tl_symbols *symbols = binary->symbols;
    pthread_mutex_lock(&binary->lock);
    open_tables(file, binary, symbols);
    files->failed |= symbols->pool.failed;
    pthread_mutex_unlock(&binary->lock);
    return file;
}

/* libdw gives each rule as an expression. Compilers for Arm use only the forms that are read here.
 */
static void read_register(Dwarf_Frame *frame, unsigned number, tl_frame_rules *rules)
{
    Dwarf_Op room[3];
    Dwarf_Op *steps;
    size_t count;
    if (dwarf_frame_register(frame, (int)number, room, &steps, &count))
        return;
    /* libdw leaves r9 undefined, since some platforms do not preserve it. Firmware does. */
    bool is_same = !count && (!steps || number == PLATFORM_REGISTER);
    if (is_same || (count == 1 && steps->atom == DW_OP_regx && steps->number < TL_ARM_PC)) {
        rules->saved[number].kind = TL_SAVED_IN_REGISTER;
        rules->saved[number].place = is_same ? number : (uint32_t)steps->number;
    } else if (count && steps->atom == DW_OP_call_frame_cfa &&
               (count == 1 || (count == 2 && steps[1].atom == DW_OP_plus_uconst))) {
        rules->saved[number].kind = TL_SAVED_IN_FRAME;
        rules->saved[number].place = count == 2 ? (uint32_t)steps[1].number : 0;
    }
    rules->is_outermost |= number == TL_ARM_LR && !count && !is_same;
}

static bool read_rules(Dwarf_Frame *frame, tl_frame_rules *rules)
{
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr since;
    if (dwarf_frame_info(frame, &since, NULL, NULL) != TL_ARM_LR ||
        dwarf_frame_cfa(frame, &steps, &count) || count != 1 || steps->atom != DW_OP_bregx ||
        steps->number >= TL_ARM_PC)
        return false;
    *rules = (tl_frame_rules){(unsigned)steps->number, (uint32_t)steps->number2, .since = since};
    for (unsigned number = 0; number < TL_ARM_PC; number++)
        read_register(frame, number, rules);
    return true;
}

bool tl_frame_rules_at(tl_frame_files *files, const tl_placement *placement, uint64_t address,
                       tl_frame_rules *rules)
{
    tl_binary *binary = placement ? placement->binary : NULL;
    const frame_file *file = binary && binary->machine == EM_ARM ? file_of(files, binary) : NULL;
    for (size_t i = 0; file && i < TL_COUNT(file->tables); i++) {
        uint64_t linked = tl_placement_linked(placement, address);
        Dwarf_Frame *frame;
        if (!file->tables[i] || dwarf_cfi_addrframe(file->tables[i], linked, &frame))
            continue;
        bool is_read = read_rules(frame, rules);
        free(frame);
        rules->since += is_read ? address - linked : 0;
        return is_read;
    }
    return false;
}

void tl_frame_files_release(tl_frame_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        tl_debug_close(&files->items[i]->session);
        free(files->items[i]);
    }
    tl_vector_release(files);
}
