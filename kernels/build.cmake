# How model files become part of a program.

# Set `result` to C that defines the string `symbol` as a file's text.
function(drove_embed result symbol file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," chars "${hex}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  set(${result} "const char ${symbol}[] = {${chars}0};\n" PARENT_SCOPE)
endfunction()

# Make the static library `target`, with the further arguments, which are files of this folder, as text. `header` declares
# the array `symbol`s of them, and `symbol`_count.
function(drove_embed_files target header symbol)
  set(texts "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER text_of_${file} name)
    drove_embed(text ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(APPEND texts "static ${text}")
    string(APPEND entries "{\"${file}\", ${name}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${target}.c @ONLY CONTENT [[
#include "@header@"
@texts@
const struct embedded_file @symbol@s[] = {
@entries@};
const int @symbol@_count = sizeof @symbol@s / sizeof *@symbol@s;
]])
  add_library(${target} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
endfunction()

# Set `result` to the folder of a model's driver, which goes by the header that its file includes.
function(drove_driver_of result file)
  file(STRINGS ${file} line REGEX "^#include \"drove/(automaton|grid|agents|network|sequential|serial)\\.h\"")
  string(REGEX REPLACE ".*drove/([a-z]+).*" "\\1" kind "${line}")
  string(REGEX REPLACE "grid|agents|network" "phased" folder "${kind}")
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# Compile one model with its driver, as the object library NAME_VARIANT. Further arguments are compiler options.
function(drove_compile_model file variant)
  get_filename_component(name ${file} NAME_WE)
  get_filename_component(path ${file} ABSOLUTE)
  drove_driver_of(driver ${path})
  add_library(${name}_${variant} OBJECT ${PROJECT_SOURCE_DIR}/kernels/${driver}/driver.c)
  target_compile_definitions(${name}_${variant} PRIVATE
    DROVE_MODEL_FILE="${path}" DROVE_MODEL_NAME="${name}" DROVE_MODEL_SYMBOL=model_${name}_${variant})
  target_compile_options(${name}_${variant} PRIVATE ${DROVE_FLAGS_model} ${ARGN})
endfunction()

# Compile models for every instruction set, as the static library `group`. The baseline's build stands in for any that
# DROVE_VARIANTS leaves out.
function(drove_compile_models group)
  set(variants baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND variants avx2 avx512)
  endif()
  add_library(${group} STATIC)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME_WE)
    drove_embed(declarations source_of_${name} ${file})
    set(builds "")
    foreach(variant IN LISTS variants)
      if(NOT "${name}_${variant}" MATCHES "_baseline$|${DROVE_VARIANTS}")
        string(APPEND builds "&model_${name}_baseline, ")
        continue()
      endif()
      drove_compile_model(${file} ${variant} ${DROVE_FLAGS_${variant}})
      target_sources(${group} PRIVATE $<TARGET_OBJECTS:${name}_${variant}>)
      string(APPEND declarations "extern const struct drove_model model_${name}_${variant};\n")
      string(APPEND builds "&model_${name}_${variant}, ")
    endforeach()
    set_property(TARGET ${group} APPEND_STRING PROPERTY DROVE_DECLARATIONS "${declarations}")
    set_property(TARGET ${group} APPEND_STRING PROPERTY DROVE_ENTRIES "{\"${name}\", source_of_${name}, {${builds}}},\n")
  endforeach()
  set_target_properties(${group} PROPERTIES LINKER_LANGUAGE C)
endfunction()

# Make the object library `target`, which gives a program the catalogue of some groups of models.
function(drove_catalogue target)
  set(declarations "")
  set(entries "")
  foreach(group IN LISTS ARGN)
    get_target_property(more ${group} DROVE_DECLARATIONS)
    string(APPEND declarations "${more}")
    get_target_property(more ${group} DROVE_ENTRIES)
    string(APPEND entries "${more}")
  endforeach()
  file(CONFIGURE OUTPUT ${target}.c @ONLY CONTENT [[
#include "model/catalogue.h"
@declarations@
const struct catalogue_entry catalogue[] = {
@entries@};
const int catalogue_size = sizeof catalogue / sizeof *catalogue;
]])
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()
