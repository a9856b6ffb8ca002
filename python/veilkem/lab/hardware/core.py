"""The CV32E40P core, from its package, with custom instructions on its APU port.

The patches add one parameter, CUSTOM, which takes the system's Config. At 0 the core is unchanged.
Otherwise the port is built without the FPU that it was meant for, so floating point stays illegal.
"""

import importlib
from pathlib import Path

from veilkem.lab.hardware.design import Patch
from veilkem.lab.tools import require_extra

_PACKAGE = "pythondata_cpu_cv32e40p"
_UNUSED = ("cv32e40p_top", "cv32e40p_fp_wrapper", "cv32e40p_register_file_latch")

_CORE, _ID_STAGE, _DECODER = (f"cv32e40p_{name}.sv" for name in ("core", "id_stage", "decoder"))

_DECODE = """
      7'h77: begin
        if (CUSTOM != 0 && vk_isa_pkg::is_defined(instr_rdata_i[31:25], instr_rdata_i[14:12],
                                                  CUSTOM == vk_system_pkg::ConfigMasked)) begin
          alu_en         = 1'b0;
          apu_en         = 1'b1;
          apu_lat_o      = 2'h1;
          rega_used_o    = 1'b1;
          regb_used_o    = 1'b1;
          regfile_alu_we = 1'b1;
        end else begin
          illegal_insn_o = 1'b1;
        end
      end
"""


def _before(file: str, anchor: str, text: str) -> Patch:
    return Patch(file, anchor, text + anchor)


CORE_PATCHES = [
    *(
        _before(file, "parameter FPU_OTHERS_LAT", "parameter CUSTOM = 0, ")
        for file in (_CORE, _ID_STAGE, _DECODER)
    ),
    *(
        _before(file, ".FPU_OTHERS_LAT  (FPU_OTHERS_LAT),", ".CUSTOM(CUSTOM), ")
        for file in (_CORE, _ID_STAGE)
    ),
    Patch(_CORE, "localparam APU = (FPU == 1) ?", "localparam APU = (CUSTOM != 0) ?"),
    # To the execute stage and the controller, FPU means only that the port is there.
    Patch(
        _CORE,
        ".FPU             (FPU),\n      .APU_NARGS_CPU",
        ".FPU             (APU),\n      .APU_NARGS_CPU",
    ),
    Patch(_ID_STAGE, ".FPU          (FPU)\n", ".FPU          (APU)\n"),
    Patch(
        _ID_STAGE,
        "(FPU == 1) ? {fpu_int_fmt, fpu_src_fmt, fpu_dst_fmt, fp_rnd_mode} : '0;",
        "{5'b0, instr[31:25], instr[14:12]};",
    ),
    _before(_DECODER, "      OPCODE_FENCE: begin", _DECODE),
]


def core_files() -> tuple[Path, ...]:
    """As the package has them."""
    require_extra("hardware", _PACKAGE)
    rtl = Path(importlib.import_module(_PACKAGE).data_location) / "rtl"
    modules = [file for file in sorted(rtl.glob("*.sv")) if file.stem not in _UNUSED]
    return (*sorted(rtl.glob("include/*.sv")), *modules)
