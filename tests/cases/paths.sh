# The tests of sinter-elasticity whose results depend on the path: plasticity, contact and dynamics. See run.
# shellcheck shell=bash disable=SC2154

list_paths() {
  printf '%s\n' {cycles,turned_plastic,damped_modes,moving_support,bad_paths}/1
  printf '%s\n' long/{limit_load,plastic_growth,sudden_wave,spinning,bounce,resting,hertz_cylinder,all_at_once,plastic_shapes,pressed_rubber}/1 long/plastic_restart/3
}

cycled=(-dm_plex_box_faces "1,1,1" -degree 1 -model j2 -E 200000 -nu 0.3 -yield_stress 250 -bc_roller "6,3,1" -bc_slip 5
  -bc_slip_5_components 0 -bc_slip_5_translate '0.05*t - 0.1*max(0, t - 0.2) + 0.1*max(0, t - 0.6)' -expect_fallbacks "0,0")
ringing=(-dm_plex_dim 2 -dm_plex_box_faces "8,1" -degree 3 -E 1 -nu 0 -density 1 -analysis dynamic -probe tip -probe_tip "1,0.5")
first_mode=(-bc_roller "4,1,3" -initial_displacement '0.001*sin(pi*x/2),0')

# column NAME: the values of history.csv.
column() {
  awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR > 1 && at { print $at }' history.csv
}

# The return is exact at any step. One step must still stop at each reversal, and one that fails must leave no trace.
test_cycles() {
  solid "$1" plastic_cycle -num_steps 1
  solid "$1" plastic_cycle -num_steps 100
  solid "$1" plastic_cycle -snes_max_it 1 -report report.json
  [ "$(reported cutbacks)" -gt 0 ]
  app elasticity "$1" "${cycled[@]}" -kinematic_hardening 5000 -expect_reactions_5_0 292.682927,1e-7 \
    -expect_reactions_6_0 -292.682927,1e-7 -expect_reactions_1_0 0,0,1e-7 -expect_max_plastic_strain 0.04268293,2e-7
}

# All nodes are stretched by 2 as plastic_stretch.yaml stretches them, and then turned by a right angle about z.
test_turned_plastic() {
  local s='(1 + min(2*t, 1))' w='0.70768411^min(2*t, 1)' a='pi*max(t - 0.5, 0)' steel
  steel=(-dm_plex_box_faces "1,1,1" -degree 1 -model j2-finite -E 206900 -nu 0.29 -yield_stress 450 -hardening 129.24 -num_steps 20
    -bc_clamp boundary -probe p -probe_p "0.3,0.4,0.5" -history_csv history.csv)
  app elasticity "$1" "${steel[@]}" -bc_clamp_boundary_translate "cos($a)*$s*x - sin($a)*$w*y - x, sin($a)*$s*x + cos($a)*$w*y - y, $w*z - z"
  paste <(column max_plastic_strain) <(column probes_p_stress_0_0) <(column probes_p_stress_1_1) | awk '
    NR == 10 { flow = $1; along = $2; across = $3 }
    END { exit !(NR == 20 && flow > 0.68 && ($1 - flow)^2 < 1e-16 && ($3 - along)^2 + ($2 - across)^2 < (1e-8 * along)^2) }'
}

test_damped_modes() {
  # Chung and Hulbert's amplitude falls by 0.9977335 a step, and this quantity by its square.
  app elasticity "$1" "${ringing[@]}" "${first_mode[@]}" -dt 0.4 -max_time 40 -history_csv history.csv
  column probes_tip_displacement_0 | awk '{ u[NR] = $1 }
    END { exit !(((u[90]^2 - u[89]*u[91]) / (u[40]^2 - u[39]*u[41]) / 0.796995 - 1)^2 < 1e-8) }'
  # Rayleigh's amplitude decays at the rate (a + b omega^2) / 2.
  local rate='((0.2 + 0.1*pi^2/4)/2)' omega
  omega="sqrt(pi^2/4 - $rate^2)"
  app elasticity "$1" "${ringing[@]}" "${first_mode[@]}" -dt 0.01 -max_time 2 -damping_mass 0.2 -damping_stiffness 0.1 \
    -expect_probes_tip_displacement_0 "0.001*exp(-2*$rate)*(cos(2*$omega) + $rate/$omega*sin(2*$omega)),2e-4"
}

# A support that falls with the body exerts no force on it.
test_moving_support() {
  app elasticity "$1" "${ringing[@]}" -bc_clamp 4 -bc_clamp_4_translate '1 + 2*t + t^2/2,0' -gravity 1,0 -max_time 1 -dt 0.25 \
    -initial_displacement 1,0 -initial_velocity 2,0 -expect_probes_tip_displacement_0 3.5,1e-8 \
    -expect_probes_tip_velocity_0 3,1e-8 -expect_kinetic_energy 4.5,1e-8 -expect_reactions_4_0 0,0,1e-7
}

test_bad_paths() {
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  local held=(-dm_plex_dim 2 -dm_plex_box_faces "2,2" -degree 1 -bc_clamp 4)
  local solid=("${held[@]}" -E 1 -nu 0.3)
  local plastic=("${solid[@]}" -model j2 -yield_stress 1) dynamic=("${solid[@]}" -analysis dynamic -max_time 1)
  unsolved "$1" 'j2 needs -yield_stress' "${solid[@]}" -model j2
  unsolved "$1" 'linear takes no yield_stress' "${solid[@]}" -yield_stress 1
  unsolved "$1" 'hardening: it cannot be negative' "${plastic[@]}" -hardening -1
  unsolved "$1" 'only with a positive -saturation_rate' "${plastic[@]}" -saturation_stress 1
  unsolved "$1" 'j2-finite takes no kinematic_hardening' "${plastic[@]}" -model j2-finite -kinematic_hardening 1
  unsolved "$1" 'needs the full rule' "${plastic[@]}" -q_extra -1
  unsolved "$1" 'must treat them alike' "${held[@]}" -energy '(lambda1 - 1)^2 + 2*(lambda2 - 1)^2 + (lambda3 - 1)^2'
  unsolved "$1" "plane of '1' needs -bc_contact_1_normal" "${solid[@]}" -bc_contact 1
  unsolved "$1" 'a plane has none' "${solid[@]}" -bc_contact 1 -bc_contact_1_radius 1
  unsolved "$1" 'cannot touch anything' "${solid[@]}" -bc_contact 4 -bc_contact_4_normal 1,0
  unsolved "$1" 'varies along z' "${solid[@]}" -bc_contact 1 -bc_contact_1_shape sphere -bc_contact_1_radius 1
  unsolved "$1" 'not held: it can move along x' -dm_plex_dim 2 -E 1 -nu 0 -bc_contact 1 -bc_contact_1_normal 0,1
  unsolved "$1" 'dt: the run is static' "${solid[@]}" -dt 1
  unsolved "$1" 'needs a -density' "${dynamic[@]}"
  unsolved "$1" 'density: in a dynamic run it must be positive' "${dynamic[@]}" -density 'x - 0.5'
  unsolved "$1" 'spectral_radius: it must be from 0 to 1' "${dynamic[@]}" -density 1 -spectral_radius 2
  unsolved "$1" 'impact gains energy' "${dynamic[@]}" -density 1 -spectral_radius 1 -bc_contact 1 -bc_contact_1_normal 0,1
}

# A hollow sphere collapses at a pressure of 2 log(2) yield stresses. An element that locks would go on.
test_limit_load() {
  fails_once elasticity "$1" 'limit load' -dm_plex_filename "$data/yaml/meshes/tube.msh" -plane axisymmetric -model j2 -E 210000 \
    -nu 0.3 -yield_stress 240 -bc_roller left,bottom -bc_pressure bore -bc_pressure_bore 350 -num_steps 5 -report report.json
  awk -v load="$(reported load)" 'BEGIN { exit !((load * 350 / 332.71 - 1)^2 < 0.002^2) }'
}

# Newton's method takes few steps, and its linear solves grow by at most half over two refinements.
test_plastic_growth() {
  for refinements in 0 2; do
    app elasticity "$1" -dm_plex_box_faces 4,2,2 -dm_plex_box_upper 2,1,1 -dm_refine $refinements -model j2 -E 200000 -nu 0.3 \
      -yield_stress 250 -hardening 1000 -bc_clamp 6,5 -bc_clamp_5_translate 0.01,0.005,0 -num_steps 3 -report report.json >out
    echo "$(reported snes_iterations) $(reported ksp_iterations)"
  done | tee counts
  awk '{ each[NR] = $2 / $1; newton = $1 } END { exit !(NR == 2 && newton <= 21 && each[2] <= 1.5 * each[1]) }' counts
}

# The tip moves at s c / E until the wave is back, and the wall bears twice the load from t = 1 to 3.
test_sudden_wave() {
  app elasticity "$1" "${ringing[@]}" -dm_plex_box_faces 40,1 -degree 2 -bc_roller 4,1,3 -bc_traction 2 -bc_traction_2 0.001,0 \
    -dt 0.005 -max_time 3 -history_csv history.csv >out
  paste <(column probes_tip_displacement_0) <(column reactions_4_0) | awk '
    function off(value, exact) { return sqrt((value / exact - 1)^2) }
    { u[NR] = $1; if (NR > 300 && NR <= 500) wall += $2 / 200 }
    END { exit !(off(u[200], 0.001) < 0.005 && off(u[400], 0.002) < 0.02 && off(u[600], 0.001) < 0.005 && off(wall, -0.002) < 0.01) }'
}

# A stiff square that spins freely keeps its energy of 1/12 through half a turn, however strongly its strain is damped.
test_spinning() {
  app elasticity "$1" -dm_plex_dim 2 -dm_plex_box_faces 2,2 -model neo-hookean -E 1e4 -nu 0.3 -density 1 -analysis dynamic \
    -initial_velocity '0.5 - y,x - 0.5' -damping_stiffness 0.01 -dt 0.01 -max_time pi -probe p -probe_p 1,1 \
    -expect_kinetic_energy 1/12,1e-3 -expect_probes_p_displacement_0 -1,1e-3 -expect_mean_velocity_0 0,0,1e-8 >out
}

# A bar touches a wall just as a step ends, stays there for the time 2 L / c, and leaves with about its speed.
test_bounce() {
  app elasticity "$1" -dm_plex_dim 2 -dm_plex_box_faces 1,20 -E 1 -nu 0 -density 1 -analysis dynamic -initial_velocity 0,-0.01 \
    -bc_contact 1 -bc_contact_1_normal 0,1 -bc_contact_1_center 0,-0.001 -max_time 3 -dt 0.02 -expect_cutbacks 0,0 \
    -expect_mean_velocity_1 0.01,0.05 -expect_max_kinetic_energy 5e-5 -expect_mean_displacement_1 0.008,0.05 >out
}

# Only friction holds this block, and it starts above its floor. Past the coefficient it slips away.
test_resting() {
  local block=(-dm_plex_dim 2 -dm_plex_box_faces "8,2" -dm_plex_box_upper "4,1" -E 1000 -nu 0.3 -forcing_vec "0.2,-1" -bc_contact 1
    -bc_contact_1_normal "0,1" -bc_contact_1_center "0,-0.1")
  app elasticity "$1" "${block[@]}" -bc_contact_1_friction 0.4 -expect_contacts_1_force_0 -0.8,1e-7 -expect_contacts_1_force_1 4,1e-7
  fails_once elasticity "$1" 'slips off its obstacles' "${block[@]}" -bc_contact_1_friction 0.1 -max_cutbacks 1
}

# This is half of the block.
test_hertz_cylinder() {
  solid "$1" hertz -plane strain -bc_contact_top_shape cylinder -bc_contact_top_translate 0,-0.004336 \
    -expect_contacts_top_force_1 -1,0.01 -expect_max_contact_pressure 26.450,0.03 -expect_probes_pole_displacement_1 -0.004336,1e-3
}

# A uniform shear of 0.02 in every shape of cell gives the stress k + (0.02 - k/mu) / (1/mu + 3/H), with k = 3/sqrt(3).
test_plastic_shapes() {
  backend=${SINTER_TEST_BACKEND:-/cpu/self/ref}
  app elasticity "$1" -dm_plex_filename "$here/four_shapes.msh" -model j2 -E 1040 -nu 0.3 -yield_stress 3 -hardening 60 \
    -bc_clamp boundary -bc_clamp_boundary_translate '0.02*y,0,0' -output u.vtu \
    -expect_max_von_mises 'sqrt(3)*(sqrt(3) + (0.02 - sqrt(3)/400) / (1/400 + 3/60)),1e-7'
}

# A smooth platen halves the height of rubber that cannot be compressed, with the force mu (4 - 1/4) / (1/2) for a unit of width.
# Falling freely, the same rubber has no strain.
test_pressed_rubber() {
  local block=(-dm_plex_dim 2 -dm_plex_box_faces "2,2" -model neo-hookean -E 3 -nu 0.5)
  app elasticity "$1" "${block[@]}" -bc_roller 1,4 -num_steps 5 -bc_contact 3 -bc_contact_3_normal 0,-1 -bc_contact_3_center 0,1 \
    -bc_contact_3_translate 0,-0.5 -expect_contacts_3_force_1 -7.5,1e-6 -expect_max_contact_pressure 3.75,1e-6
  app elasticity "$1" "${block[@]}" -density 1 -gravity 0,-1 -analysis dynamic -max_time 1 -dt 0.1 \
    -expect_mean_displacement_1 -0.5,1e-8 -expect_strain_energy 0,0,1e-12
}

# restarts RANKS COLUMNS OPTION...: a run that is cut short at its fourth file, and goes on with other ranks, has the same history.
restarts() {
  local words
  read -ra words <<<"$2"
  app elasticity 1 "${@:3}" -history_csv whole.csv
  mkdir u_0004.vtu
  if app elasticity 1 "${@:3}" "${records[@]}" -output u.vtu -output_interval 1; then return 1; fi
  rmdir u_0004.vtu
  app elasticity "$1" "${@:3}" "${records[@]}" -output u.vtu -output_interval 1 | grep "Going on from step [34] of"
  same_columns whole.csv history.csv time "${words[@]}"
}

# A rough ball dents a block, slides, and lifts off.
test_plastic_restart() {
  restarts "$1" 'strain_energy max_plastic_strain contacts_2_force_0 contacts_2_force_2' -dm_plex_box_faces 4,4,2 -model j2-finite \
    -E 1000 -nu 0.3 -yield_stress 10 -hardening 50 -bc_clamp 1 -num_steps 6 -bc_contact 2 -bc_contact_2_shape sphere \
    -bc_contact_2_radius 2 -bc_contact_2_center 0.5,0.5,3 -bc_contact_2_friction 0.2 \
    -bc_contact_2_translate '0.05*t,0,(-0.06*min(t, 1.6 - 1.4*t))'
  grep -a plastic_strain u.vtu >/dev/null && grep -a contact_pressure u.vtu >/dev/null
}

# A warm, plastic body of triangles hits a rough wall.
test_all_at_once() {
  restarts 3 'strain_energy kinetic_energy max_plastic_strain mean_velocity_0' -dm_plex_dim 2 -dm_plex_simplex -dm_plex_box_faces 4,4 \
    -model j2 -E 1000 -nu 0.3 -yield_stress 5 -hardening 20 -density 1 -expansion 1e-3 -temperature 't*x' -analysis dynamic -dt 0.01 \
    -max_time 0.08 -initial_velocity 0.2,-1 -bc_contact 1 -bc_contact_1_normal 0,1 -bc_contact_1_friction 0.1
  grep -a velocity u.vtu >/dev/null
}
