"""Every kind of result, in the order in which they are measured and listed."""

from scripts.evidence import (
    armv6m,
    armv6m_yardsticks,
    exposure,
    faults,
    faults_yardstick,
    fpga,
    hardware_cycles,
    hardware_leakage,
    hardware_synthesis,
    lab_speed,
    leakage,
    performance,
    recordings,
    rv32im,
    sections,
)

KINDS = [
    performance.KIND,
    sections.KIND,
    hardware_cycles.KIND,
    leakage.KIND,
    exposure.KIND,
    faults.KIND,
    armv6m.KIND,
    rv32im.KIND,
    hardware_leakage.KIND,
    hardware_synthesis.KIND,
    fpga.KIND,
    lab_speed.KIND,
    faults_yardstick.KIND,
    armv6m_yardsticks.KIND,
    recordings.KIND,
]
