include(${CMAKE_CURRENT_SOURCE_DIR}/build.cmake)

# Adding a built-in model takes its file and its name here.
drove_compile_models(built_in models/sir.c models/game_of_life.c models/ising.c models/forest_fire.c
  models/gray_scott.c models/boids.c models/ants.c models/wolf_sheep.c models/virus_network.c
  models/compartment_sir.c models/team_assembly.c models/ishigami.c models/chain_load.c)
drove_catalogue(drove_models built_in)

# All but the models goes into Drove as text, as src/model/embedded.h says.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} 
  automaton/* drove/* phased/* probe/* serial/* templates/*)
list(FILTER files INCLUDE REGEX "\\.(c|h|cl|toml)$")
drove_embed_files(drove_embedded model/embedded.h embedded_file ${files})
