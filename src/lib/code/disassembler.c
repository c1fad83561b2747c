#include "bytes.h"
#include "code/it_block.h"
#include "error.h"

/* Capstone 6 calls ARM64 AArch64, and has the old names only if this is defined. */
#define CAPSTONE_AARCH64_COMPAT_HEADER
#include <capstone.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <traceloom/symbols.h>

/* Capstone's v8 mode lacks coprocessor instructions that an ARMv8-M core has, so its v7 mode is
 * tried next. Neither depends on the core's version, which for plain bytes is only a guess. */
enum { V8, V7, VERSIONS };

struct tl_disassembler {
    void *library;
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_disasm) *disassemble;
    __typeof__(cs_free) *free;
    csh handles[VERSIONS]; /* Each is 0 until it is needed. */
    tl_isa isa;
    bool is_m_profile;
};

static bool bind(const tl_disassembler *self, const char *name, void *function)
{
    void *found = dlsym(self->library, name);
    memcpy(function, &found, sizeof found);
    return found;
}

/* Capstone is loaded only here, since relocating it takes as long as decoding a small capture. */
tl_disassembler *tl_disassembler_new(tl_error *error)
{
    tl_disassembler *self = calloc(1, sizeof *self);
    if (!self) {
        tl_fail_memory(error);
        return NULL;
    }
    self->library = dlopen(TL_CAPSTONE_LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (self->library && bind(self, "cs_open", &self->open) &&
        bind(self, "cs_close", &self->close) && bind(self, "cs_disasm", &self->disassemble) &&
        bind(self, "cs_free", &self->free))
        return self;
    tl_fail(error, TL_ERROR_IO, "disassembly needs Capstone: %s", dlerror());
    tl_disassembler_free(self);
    return NULL;
}

static void close_handles(tl_disassembler *self)
{
    for (size_t i = 0; i < VERSIONS; i++) {
        if (self->handles[i])
            self->close(&self->handles[i]);
        self->handles[i] = 0;
    }
}

/* Returns 0 if Capstone has no such mode. */
static csh handle_for(tl_disassembler *self, size_t version)
{
    bool is_a64 = self->isa == TL_ISA_A64;
    unsigned mode = (self->isa == TL_ISA_T32 ? CS_MODE_THUMB : 0U) |
                    (self->is_m_profile ? CS_MODE_MCLASS : 0U) | (version == V8 ? CS_MODE_V8 : 0U);
    csh *handle = &self->handles[version];
    if (!*handle &&
        self->open(is_a64 ? CS_ARCH_ARM64 : CS_ARCH_ARM, (cs_mode)(is_a64 ? 0 : mode), handle))
        *handle = 0;
    return *handle;
}

void tl_disassembler_free(tl_disassembler *self)
{
    if (self && self->library) {
        close_handles(self);
        dlclose(self->library);
    }
    free(self);
}

/* Capstone shows a condition only on what follows an IT, so the instruction is given one of its
 * own. Returns whether Capstone knows it. */
static bool disassemble(tl_disassembler *self, const uint8_t *bytes, size_t size, uint64_t address,
                        unsigned condition, char *text)
{
    enum { IT_SIZE = 2 };
    uint8_t block[IT_SIZE + 4] = {(uint8_t)(condition << 4 | 8), 0xbf};
    memcpy(block + IT_SIZE, bytes, size);
    size_t wanted = condition == TL_NO_CONDITION ? 1 : 2;
    size_t before = IT_SIZE * (wanted - 1);
    size_t count = 0;
    for (size_t version = 0; version < VERSIONS && count < wanted; version++) {
        csh handle = handle_for(self, version);
        cs_insn *found = NULL;
        count = handle ? self->disassemble(handle, block + IT_SIZE - before, before + size,
                                           address - before, wanted, &found)
                       : 0;
        const cs_insn *own = count == wanted ? &found[count - 1] : NULL;
        if (own)
            snprintf(text, TL_DISASSEMBLY_SIZE, "%s%s%s", own->mnemonic, *own->op_str ? " " : "",
                     own->op_str);
        if (count)
            self->free(found, count);
        if (count && !own)
            close_handles(self);
    }
    return count == wanted;
}

size_t tl_disassembler_read(tl_disassembler *self, const tl_code_file *file, tl_core core,
                            tl_isa isa, uint64_t address, char *text)
{
    uint64_t there;
    const tl_placement *placement = tl_placement_of(file);
    const uint8_t *code = tl_placement_bytes(placement, address, &there);
    uint8_t bytes[4] = {0};
    if (code)
        memcpy(bytes, code, (size_t)TL_MIN(there, sizeof bytes));
    uint32_t opcode = tl_load32(bytes);
    tl_instruction instruction = tl_instruction_classify(core, isa, address, opcode);
    size_t size = instruction.size;
    if (self->isa != isa || self->is_m_profile != (core.profile == TL_PROFILE_M))
        close_handles(self);
    self->isa = isa;
    self->is_m_profile = core.profile == TL_PROFILE_M;
    unsigned condition =
        isa == TL_ISA_T32 ? tl_it_condition_at(placement, address) : TL_NO_CONDITION;
    *text = '\0';
    if (there >= size && !disassemble(self, bytes, size, address, condition, text)) {
        opcode = isa != TL_ISA_T32 ? opcode
                 : size == 2       ? opcode & 0xffff
                                   : opcode << 16 | opcode >> 16;
        snprintf(text, TL_DISASSEMBLY_SIZE, ".inst 0x%0*" PRIx32, 2 * (int)size, opcode);
    }
    /* Capstone would put an IT's conditions on whatever it is asked for next. */
    if (instruction.it_length)
        close_handles(self);
    return size;
}
