# elasticity: what cannot be compressed stays where it is in a smooth die, and passes the pressure on.
dm_plex_dim: 2
dm_plex_box_faces: [3, 3]
E: 3e6
nu: 0.5
bc_roller: [1, 2, 4]
bc_pressure: {3: 1e5}
expect_reactions_4_0: [1e5, 1e-7]
expect_strain_energy: [0, 0, 1e-9]
