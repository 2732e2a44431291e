# The scripts' shared functions go into Drove as text, as src/cli/slurm_files.h says.
drove_embed_files(drove_slurm cli/slurm_files.h slurm_file functions.sh)
target_link_libraries(drove_slurm PRIVATE drove_core)
