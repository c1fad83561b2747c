#include "analysis/fault_status.h"

#include "bytes.h"
#include "code/exception_frame.h"

enum { CFSR, HFSR, MMFAR, BFAR, STATUS_REGISTERS };

static const struct {
    const char *name;
    uint32_t address;
    int valid_bit; /* This bit of CFSR says that it has a meaning, or it always has. */
} status_registers[] = {{"cfsr", 0xe000ed28, -1},
                        {"hfsr", 0xe000ed2c, -1},
                        {"mmfar", 0xe000ed34, 7},
                        {"bfar", 0xe000ed38, 15}};

static const struct {
    uint8_t status_register;
    uint8_t bit;
    const char *text;
} causes[] = {
    {CFSR, 0, "IACCVIOL: code may not run at this address"},
    {CFSR, 1, "DACCVIOL: the MPU forbids a load or store"},
    {CFSR, 3, "MUNSTKERR: the MPU forbids the stack that an exception returned to"},
    {CFSR, 4, "MSTKERR: the MPU forbids pushing the exception frame, as when a stack overflows"},
    {CFSR, 5, "MLSPERR: the MPU forbids saving the floating-point state"},
    {CFSR, 8, "IBUSERR: fetching the instruction gave a bus error"},
    {CFSR, 9, "PRECISERR: this load or store gave a bus error"},
    {CFSR, 10, "IMPRECISERR: an earlier store gave a bus error, and not this instruction"},
    {CFSR, 11, "UNSTKERR: popping an exception frame gave a bus error"},
    {CFSR, 12, "STKERR: pushing the exception frame gave a bus error, as when a stack overflows"},
    {CFSR, 13, "LSPERR: saving the floating-point state gave a bus error"},
    {CFSR, 16, "UNDEFINSTR: the instruction is undefined"},
    {CFSR, 17, "INVSTATE: the state is invalid, as after a jump to an even address"},
    {CFSR, 18, "INVPC: an exception's return is invalid"},
    {CFSR, 19, "NOCP: the floating-point unit or coprocessor is off or absent"},
    {CFSR, 20, "STKOF: the stack has passed its limit"},
    {CFSR, 24, "UNALIGNED: an access is not aligned"},
    {CFSR, 25, "DIVBYZERO: a division by zero"},
    {HFSR, 1, "VECTTBL: reading the vector table gave a bus error"},
    {HFSR, 31, "DEBUGEVT: a breakpoint was met with no debugger"},
};

void tl_fault_status_read(tl_fault_status *self, tl_pool *pool, const tl_memory *memory,
                          const tl_arm_registers *registers, tl_core core)
{
    static const char *const names[] = {"r0", "r1",  "r2",  "r3",  "r4", "r5", "r6", "r7",  "r8",
                                        "r9", "r10", "r11", "r12", "sp", "lr", "pc", "xpsr"};
    bool is_m_profile = core.profile == TL_PROFILE_M;
    for (unsigned i = 0; i < TL_ARM_REGISTERS; i++)
        if (tl_arm_knows(registers, i))
            tl_pool_add(pool, &self->registers,
                        (tl_crash_register){i == TL_ARM_STATUS && !is_m_profile ? "cpsr" : names[i],
                                            registers->values[i]});
    uint32_t values[STATUS_REGISTERS] = {0};
    for (size_t i = 0; is_m_profile && i < STATUS_REGISTERS; i++) {
        int bit = status_registers[i].valid_bit;
        if ((bit < 0 || tl_bit(values[CFSR], (unsigned)bit)) &&
            tl_memory_word(memory, status_registers[i].address, &values[i]))
            tl_pool_add(pool, &self->registers,
                        (tl_crash_register){status_registers[i].name, values[i]});
    }
    for (size_t i = 0; i < TL_COUNT(causes); i++)
        if (tl_bit(values[causes[i].status_register], causes[i].bit))
            tl_pool_add(pool, &self->causes, causes[i].text);
}

tl_exception_type tl_exception_in_hand(const tl_arm_registers *registers)
{
    enum { NMI = 2, SECURE_FAULT = 7, FIRST_INTERRUPT = 16 };
    uint32_t number = registers->values[TL_ARM_STATUS] & TL_XPSR_EXCEPTION;
    if (number >= NMI && number <= SECURE_FAULT)
        return (tl_exception_type)(TL_EXCEPTION_NMI + (number - NMI));
    return number >= FIRST_INTERRUPT ? TL_EXCEPTION_INTERRUPT : TL_EXCEPTION_OTHER;
}
