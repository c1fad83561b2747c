/* The linker is told where flash and ram are. */
ENTRY(Reset_Handler)

SECTIONS
{
    . = flash;
    .vectors : { KEEP(*(.vectors)) }
    .text : { *(.text*) }
    .rodata : { *(.rodata*) }
    . = ram;
    .bss : { *(.bss*) }
    .stack : { . = ABSOLUTE(ram) + 0x2000; stack_top = .; }
    /DISCARD/ : { *(.ARM.exidx*) }
}
