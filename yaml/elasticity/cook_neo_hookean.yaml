# Cook's membrane at finite strain, in plane strain, as in deal.II's code gallery. With dm_refine from 1 to 5, the tip
# rises by 14.30, 14.65, 14.71, 14.73 and 14.74.
dm_plex_filename: ../meshes/cook.msh
dm_refine: 4
degree: 2

model: neo-hookean-isochoric
E: 2 * 0.4225 * (1 + 0.3) # mu = 0.4225
nu: 0.3

bc_clamp: root
bc_traction:
  tip: [0, 1/16]
num_steps: 2
probe:
  tip: [48, 52]

expect:
  probes_tip_displacement_1: [14.73, 0, 0.005]
  reactions_root_0: [0, 0, 1e-8]
  reactions_root_1: [-1, 1e-8]
