/* The memories of hardware/soc/vk_system.sv. The core cannot load from its instruction memory, so
 * constants lie with the data. Both are filled under reset, .bss with zeros. */
MEMORY
{
    CODE (x)    : ORIGIN = 0x00000000, LENGTH = 256K
    DATA (rw)   : ORIGIN = 0x00100000, LENGTH = 512K
    SHARE1 (rw) : ORIGIN = 0x1C100000, LENGTH = 64K
}

PHDRS
{
    code PT_LOAD FLAGS(5);
    stack PT_LOAD FLAGS(6);
    data PT_LOAD FLAGS(6);
    zeros PT_LOAD FLAGS(6);
}

SECTIONS
{
    .text : { KEEP(*(.start)) *(.text .text.*) } > CODE :code

    /* Below it is nothing, so an overflow is a bus fault. */
    .stack (NOLOAD) : { . += 16K; stack_top = .; } > DATA :stack
    .rodata : ALIGN(8) { *(.rodata .rodata.* .srodata .srodata.*) } > DATA :data
    .data : ALIGN(8) { *(.data .data.* .sdata .sdata.*) } > DATA :data

    /* Only rv32-pq defines vk_flush_depth. Its workspace and key belong in the far half, where the
     * stream unit can work on them while the core uses the near half. Those of rv32im must share
     * the near half with the stack, since its flush clears only that RAM's output register. */
    far_start = ORIGIN(DATA) + LENGTH(DATA) / 2;
    .bss (DEFINED(vk_flush_depth) && SIZEOF(.bss) <= LENGTH(DATA) / 2 ?
          MAX(ALIGN(16), far_start) : ALIGN(16)) (NOLOAD) :
    {
        *(.sbss .sbss.* .bss .bss.* COMMON)
    } > DATA :zeros

    /* The scratch of share 1. Only the masked system has this memory, and nothing fills it. */
    .veilkem_share1 (NOLOAD) : { *(.veilkem_share1 .veilkem_share1.*) } > SHARE1 :NONE

    /DISCARD/ : { *(.eh_frame) }
}
