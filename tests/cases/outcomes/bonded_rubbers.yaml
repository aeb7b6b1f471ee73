# elasticity: layers side by side are stretched alike. Each has the stress 4 mu eps along y, so their pressures jump at the bonds.
dm_plex_filename: three_layers.msh
material:
  soft: {E: 3, nu: 0.5}
  firm: {E: 300, nu: 0.5}
  platen: {E: 1000, nu: 0}
bc_slip:
  base: {components: 0}
  boundary: {components: 1, translate: 0.01*y}
probe: {soft: [0.5, 0.5], firm: [1.5, 0.5]}
expect_probes_soft_stress_1_1: [0.04, 1e-6]
expect_probes_firm_stress_1_1: [4, 1e-6]
expect_probes_firm_stress_2_2: [2, 1e-6]
