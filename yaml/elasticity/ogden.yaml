# A cube of Ogden's rubber, stretched to twice its length. Two of its principal stretches stay equal.
dm_plex_box_faces: [1, 1, 1]
energy: 2*mu/a^2*((lambda1^a + lambda2^a + lambda3^a)/J^(a/3) - 3) + K/2*(J - 1)^2
parameters: {mu: 1, a: 3.5, K: 1e5}
num_steps: 4

bc_roller: [6, 3, 1]
bc_slip:
  5: {components: 0, translate: 1}

# If the volume stays, the force is 2 mu/a (s^(a - 1) - s^(-a/2 - 1)) at the stretch s.
expect:
  reactions_5_0: [2/3.5*(2^2.5 - 2^-2.75), 1e-4]
