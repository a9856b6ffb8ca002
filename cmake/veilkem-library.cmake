# veilkem_add_library(<target> <STATIC|SHARED|OBJECT> <shares> <arch>)
#
# A target takes each file of src/arch/<arch>/ in place of the portable file with the same stem.
# Its folder one-share/ or two-share/ does the same at that share count, and what lies in a folder
# below those, such as gadgets/, takes the place of the file with that path in src/.
function(veilkem_add_library target type shares arch)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  if(NOT shares MATCHES "^([1-9]|1[0-6])$")
    message(FATAL_ERROR "VEILKEM_SHARES is '${shares}'; it must be between 1 and 16")
  endif()
  if(NOT arch MATCHES "^(portable|cortex-m4|rv32-pq)$")
    message(FATAL_ERROR "VEILKEM_ARCH is '${arch}'; it must be portable, cortex-m4 or rv32-pq")
  endif()
  if(arch STREQUAL "rv32-pq" AND shares GREATER 2)
    message(FATAL_ERROR "VEILKEM_SHARES is ${shares}, but the rv32-pq accelerators work on 1 or 2 "
      "shares; use VEILKEM_ARCH=portable for more")
  endif()

  file(GLOB sources CONFIGURE_DEPENDS
    "${root}/src/*/*.c" "${root}/src/schemes/*/*.c" "${root}/src/arch/portable/*.c")
  if(NOT arch STREQUAL "portable")
    set(folder "${root}/src/arch/${arch}")
    if(shares EQUAL 1)
      set(counted "${folder}/one-share")
    else()
      set(counted "${folder}/two-share")
    endif()
    file(GLOB kernels CONFIGURE_DEPENDS "${folder}/*.[cS]" "${counted}/*.[cS]")
    foreach(kernel IN LISTS kernels)
      get_filename_component(stem "${kernel}" NAME_WE)
      list(REMOVE_ITEM sources "${root}/src/arch/portable/${stem}.c")
    endforeach()
    file(GLOB replacements CONFIGURE_DEPENDS RELATIVE "${counted}" "${counted}/*/*.c")
    foreach(path IN LISTS replacements)
      list(REMOVE_ITEM sources "${root}/src/${path}")
      list(APPEND sources "${counted}/${path}")
    endforeach()
    list(APPEND sources ${kernels})
  endif()

  add_library(${target} ${type} ${sources})
  target_include_directories(${target}
    PUBLIC "$<BUILD_INTERFACE:${root}/include>" PRIVATE "${root}/src")
  target_compile_definitions(${target} PUBLIC VEILKEM_SHARES=${shares})
  target_compile_features(${target} PRIVATE c_std_11)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C>:-ffreestanding;-ffunction-sections;-fdata-sections;-Wall;-Wextra>")
  endif()
  if(arch STREQUAL "rv32-pq" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Only this tuning tells GCC that misaligned words and products are cheap, as on this core.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-mtune=size>")
  endif()
  if(NOT arch STREQUAL "portable")
    # Many toolchain files name the CPU in CMAKE_C_FLAGS alone; the assembly needs it too.
    string(REGEX MATCHALL "(^| )(-m|--target=)[^ ]+" machine "${CMAKE_C_FLAGS}")
    list(TRANSFORM machine STRIP)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:ASM>:${machine}>")
  endif()
endfunction()
