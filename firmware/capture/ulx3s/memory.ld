/* The memories of hardware/fpga/vk_ulx3s.sv. Its boot loader fills CODE and FILLED, which is the
 * start of the data memory, and zeroes the rest of that. The variables lie in its far half. */
MEMORY
{
    CODE (x)    : ORIGIN = 0x00000000, LENGTH = 64K
    FILLED (rw) : ORIGIN = 0x00100000, LENGTH = 16K
    ZEROED (rw) : ORIGIN = 0x00108000, LENGTH = 32K
    SHARE1 (rw) : ORIGIN = 0x1C100000, LENGTH = 4K
}

SECTIONS
{
    .text : { KEEP(*(.start)) *(.text .text.*) } > CODE

    /* The stack comes first, so that an overflow faults. */
    .stack (NOLOAD) : { stack_bottom = .; . += 8K; stack_top = .; } > FILLED
    .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) } > FILLED

    .bss (NOLOAD) :
    {
        *(.bss.kept)
        . = ALIGN(8);
        harness_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(4);
        harness_end = .;
    } > ZEROED

    .veilkem_share1 (NOLOAD) : { *(.veilkem_share1 .veilkem_share1.*) } > SHARE1

    /DISCARD/ : { *(.eh_frame) }
}
