# NAFEMS LE1: an elliptic membrane, pulled outwards on its rim.
dm_plex_filename: ../meshes/nafems_le1.msh
dm_refine: 1
degree: 2

plane: stress
E: 210000
nu: 0.3

bc_slip:
  AB: {components: 0}
  CD: {components: 1}
bc_pressure:
  BC: -10
probe:
  D: [2000, 0]

expect:
  probes_D_stress_1_1: [92.7, 0.01]
  reactions_AB_0: [-10 * 2750, 1e-7]
  reactions_CD_1: [-10 * 3250, 1e-7]
