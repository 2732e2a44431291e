include(${CMAKE_CURRENT_SOURCE_DIR}/build.cmake)

# Every file of models/ is built in, under its own name.
drove_sources(models models)
drove_compile_models(built_in ${models})
drove_catalogue(drove_models built_in)

# A built-in model's text is frozen, so these have their declaration from here.
foreach(name chain_load compartment_sir)
  foreach(variant baseline avx2 avx512)
    if(TARGET ${name}_${variant})
      target_compile_definitions(${name}_${variant} PRIVATE STATE_HAS_NO_POINTERS)
    endif()
  endforeach()
endforeach()

# All but the models goes into Drove as text, as src/model/embedded.h says.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  automaton/* common/* drove/* phased/* probe/* reduce/* reducers/* sequential/* serial/* templates/*)
list(FILTER files INCLUDE REGEX "\\.(c|h|cl|toml|py|sh|template)$")
drove_embed_files(drove_embedded model/embedded.h embedded_file ${files})
