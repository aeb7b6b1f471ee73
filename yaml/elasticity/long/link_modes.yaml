# The natural frequencies of the aluminium link, held by one eye. With millimetres and newtons, a mass is in tonnes.
dm_plex_filename: ../../meshes/link.msh
E: 70000
nu: 0.33
density: 2.7e-9
bc_clamp: left_eye

analysis: modes
num_modes: 4
