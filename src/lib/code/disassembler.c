#include "bytes.h"
#include "error.h"
#include "code/binary.h"

#include <capstone.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <traceloom/symbols.h>

struct tl_disassembler {
    void *library;
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_disasm) *disassemble;
    __typeof__(cs_free) *free;
    csh handle; /* or 0 */
    unsigned setting;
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

static void close_handle(tl_disassembler *self)
{
    if (self->handle)
        self->close(&self->handle);
    self->handle = 0;
}

static csh handle_for(tl_disassembler *self, tl_core core, tl_isa isa)
{
    unsigned mode = isa == TL_ISA_A64 ? 0U
                                      : (isa == TL_ISA_T32 ? CS_MODE_THUMB : 0U) |
                                            (core.profile == TL_PROFILE_M ? CS_MODE_MCLASS : 0U) |
                                            (core.arch != TL_ARCH_V7 ? CS_MODE_V8 : 0U);
    if (self->setting != (mode << 2 | isa))
        close_handle(self);
    self->setting = mode << 2 | isa;
    if (!self->handle &&
        self->open(isa == TL_ISA_A64 ? CS_ARCH_ARM64 : CS_ARCH_ARM, (cs_mode)mode, &self->handle))
        self->handle = 0;
    return self->handle;
}

void tl_disassembler_free(tl_disassembler *self)
{
    if (self && self->library) {
        close_handle(self);
        dlclose(self->library);
    }
    free(self);
}

size_t tl_disassembler_read(tl_disassembler *self, const tl_code_file *file, tl_core core,
                            tl_isa isa, uint64_t address, char *text)
{
    const tl_mapping *mapping = (const tl_mapping *)file;
    uint64_t offset = mapping ? tl_mapping_offset(mapping, address) : 0;
    uint64_t there = mapping && offset < mapping->module->size ? mapping->module->size - offset : 0;
    uint8_t bytes[4] = {0};
    if (there)
        memcpy(bytes, mapping->module->bytes + offset,
               there < sizeof bytes ? (size_t)there : sizeof bytes);
    uint32_t opcode = tl_load32(bytes);
    tl_instruction instruction = tl_instruction_classify(core, isa, address, opcode);
    size_t size = instruction.size;
    csh handle = handle_for(self, core, isa);
    cs_insn *found = NULL;
    size_t count =
        handle && there >= size ? self->disassemble(handle, bytes, size, address, 1, &found) : 0;
    if (count) {
        snprintf(text, TL_DISASSEMBLY_SIZE, "%s%s%s", found->mnemonic, *found->op_str ? " " : "",
                 found->op_str);
        self->free(found, count);
    } else if (there >= size) {
        opcode = isa != TL_ISA_T32 ? opcode
                 : size == 2       ? opcode & 0xffff
                                   : opcode << 16 | opcode >> 16;
        snprintf(text, TL_DISASSEMBLY_SIZE, ".inst 0x%0*" PRIx32, 2 * (int)size, opcode);
    } else {
        *text = '\0';
    }
    /* Capstone would put an IT's conditions on whatever it is asked for next. */
    if (instruction.it_length)
        close_handle(self);
    return size;
}
