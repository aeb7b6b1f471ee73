# An eighth of Hill's hollow sphere, which a pressure of 260 makes flow to a radius of 137, and which is then let go.
dm_plex_filename: ../../meshes/shell_octant.msh
model: j2
E: 210000
nu: 0.3
yield_stress: 240
num_steps: 20

bc_roller: symmetry
bc_pressure:
  bore: 520*min(t, 1 - t)
probe:
  bore: [100, 0, 0]
  outside: [200, 0, 0]

# Hill's solution, less Lame's.
expect:
  probes_bore_displacement_0: [0.0577404, 0.015]
  probes_outside_displacement_0: [0.0144351, 0.015]
  probes_bore_stress_1_1: [-205.71, 0, 7.2]
  probes_outside_stress_1_1: [21.653, 0, 7.2]
