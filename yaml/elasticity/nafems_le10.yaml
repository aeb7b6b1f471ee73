# NAFEMS LE10: a thick plate under pressure, which rests on a line.
dm_plex_filename: ../meshes/nafems_le10.msh
degree: 3

E: 210000
nu: 0.3

bc_slip:
  AB: {components: 0}
  CD: {components: 1}
  BC: {components: [0, 1]}
  midplane: {components: 2}
bc_pressure:
  upper: 1
probe:
  D: [2000, 0, 600]

expect:
  probes_D_stress_1_1: [-5.38, 0.01]
  reactions_midplane_2: [pi/4 * (3250*2750 - 2000*1000), 1e-3]
