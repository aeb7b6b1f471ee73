# The natural frequencies of the aluminium link, held by one eye. With millimetres and newtons, a mass is in tonnes.
dm_plex_filename: ../../meshes/link.msh
E: 70000
nu: 0.33
density: 2.7e-9
bc_clamp: left_eye

analysis: modes
num_modes: 4

# From CalculiX, with C3D20R elements on the same cells.
expect:
  frequencies_0: [1042.383, 0.002]
  frequencies_1: [2535.192, 0.002]
  frequencies_2: [4892.191, 0.002]
  frequencies_3: [6529.640, 0.002]
