# Turek and Hron's CSM3: a soft beam that is let go under its weight, up to its first extreme.
dm_plex_filename: ../../meshes/flag.msh
model: neo-hookean
E: 1.4e6
nu: 0.4
density: 1000
gravity: [0, -2]

analysis: dynamic
dt: 0.005
max_time: 0.455
spectral_radius: 1
bc_clamp: root
probe:
  tip: [0.6, 0.2]

# From an independent solver.
expect:
  probes_tip_displacement_0: [-0.02916, 0.005]
  probes_tip_displacement_1: [-0.12962, 0.005]
