# These go into Drove as text, as ../adapters.h says.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.R)
drove_embed_files(drove_adapters runner/worker/adapters.h adapter_file ${files})
