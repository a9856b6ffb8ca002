# The native part of the wheel: the library once for each share count, the cycle meter's hook, and
# the sources that the lab compiles.
cmake_minimum_required(VERSION 3.20)
project(veilkem_python LANGUAGES C)

include(../cmake/veilkem-library.cmake)
foreach(shares RANGE 1 16)
  veilkem_add_library(veilkem-${shares} SHARED ${shares} portable)
  target_sources(veilkem-${shares} PRIVATE native/binding.c)
  set_target_properties(veilkem-${shares} PROPERTIES SUFFIX .so)
  # Calls within a library then need no PLT, and cannot land in one for another share count.
  target_link_options(veilkem-${shares} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic,-z,defs>)
  install(TARGETS veilkem-${shares} LIBRARY DESTINATION veilkem/native)
endforeach()

add_library(meter MODULE native/meter.c)
target_compile_options(meter PRIVATE -Wall -Wextra)
install(TARGETS meter LIBRARY DESTINATION veilkem/native)

# An editable install uses the sources of its checkout.
if(SKBUILD_STATE STREQUAL "wheel")
  install(DIRECTORY ../cmake ../firmware ../hardware ../include ../research ../src
    DESTINATION veilkem/sources)
  install(FILES ../CMakeLists.txt DESTINATION veilkem/sources)
endif()
