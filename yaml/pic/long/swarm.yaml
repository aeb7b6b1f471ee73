# Ions drift through a gas of their own mass, with which they collide at a constant frequency of 1.
dm_plex:
  dim: 1
  box_faces: 8
  box_upper: 100
  box_bd: periodic
degree: 1

space_charge: false
electric_field: 0.5
gas: {density: 1, temperature: 1, mass: 1}
species:
  ions:
    charge: 1
    points_per_cell: 12500
    collisions: ../constant_frequency.txt

dt: 0.005
max_time: 30
average_from: 15

# The drift follows from the balance of momentum, and the energy is Wannier's.
expect:
  species_ions_mean_velocity_0: [1, 0.01]
  species_ions_mean_energy: [2.5, 0.01]
