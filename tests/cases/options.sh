# How the apps read cases and end their runs. tests/app has the finer tests. See run, which defines the variables.
# shellcheck shell=bash disable=SC2154

list_options() {
  local name
  for name in odd_names mesh_keys levels log_of_a_failure shared_files full_disk; do printf 'options/%s/%s\n' "$name" 1 "$name" 3; done
  printf 'options/every_value/%s\n' poisson elasticity pic
}

# None of these depends on the backend, and this one compiles nothing.
test_options() {
  backend=/cpu/self/ref
  "options_$1" "${@:2}"
}

# The wall of yaml/poisson, with a flux of 20 / 2.75 that comes in where the temperature is then 20.
options_odd_names() {
  local long names
  long=$(printf 'n%.0s' {1..110})
  for names in "inside, warm|it's (cold|-brick.1" "ksp_rtol|top_view|pc_type" "2nd côté|壁: #1|$long" "a_value|a|a_"; do
    IFS='|' read -r inside outside brick <<<"$names"
    sed "s/\"inside\"/\"$inside\"/; s/\"outside\"/\"$outside\"/; s/\"brick\"/\"$brick\"/" \
      "$data/yaml/poisson/wall.msh" >wall.msh
    cat >case.yaml <<-END
	dm_plex_filename: wall.msh
	degree: 1
	material: {"$brick": {conductivity: 0.8}, insulation: {conductivity: 0.04}}
	bc_dirichlet: ["$outside"]
	bc_neumann: {"$inside": 20 / 2.75}
	expect: {energy: [400 / 2.75, 1e-9], inflow: {"$inside": [20 / 2.75, 1e-9]}}
	END
    app poisson "$1" -options_file case.yaml -report report.json
    grep -F "\"$inside\": 7.27" report.json
  done
  app poisson "$1" -dm_plex_filename "$here/outcomes/comma.msh" -conductivity 3 -bc_dirichlet 'inside, warm,outside' \
    '-bc_dirichlet_inside, warm' 2 -expect_energy 40,1e-9
}

options_mesh_keys() {
  local wall=$data/yaml/poisson/wall.yaml
  fails_once poisson "$1" "dm_refnie: unknown option. Did you mean 'dm_refine'" -options_file "$wall" -dm_refnie 1
  fails_once poisson "$1" 'dm_plex_box_bd: this is for a box' -options_file "$wall" -dm_plex_box_bd periodic,none
  fails_once poisson "$1" "dm_plex_filenme: unknown option. Did you mean" -dm_plex_filenme wall.msh -bc_dirichlet inside
  fails_once poisson "$1" 'material_brick_conductivity: unknown option.* must be listed in -material' \
    -options_file "$wall" -material_brick_conductivity 2
  # There is no summary, though MPI's launcher may say something of its own.
  [ "$(grep -c converged out)" = 0 ]
  # The keys of a box, and of a group, that a later source has replaced are no fault.
  printf '%s\n' 'dm_plex: {dim: 2, box_faces: [2, 2]}' 'bc_dirichlet: {1: 5}' >box.yaml
  app poisson "$1" -options_file box.yaml -dm_plex_filename "$data/yaml/poisson/wall.msh" \
    -bc_dirichlet inside,outside -bc_dirichlet_inside 3 -expect_energy 30,1e-9
}

# At degree 2 there is one smoother, on level 1.
options_levels() {
  local wall=(-options_file "$data/yaml/poisson/wall.yaml")
  app poisson "$1" "${wall[@]}" -mg_levels_1_ksp_max_it 7 -mg_levels_1_ksp_gmres_restart 5 -ksp_view >out
  grep 'maximum iterations=7' out
  fails_once poisson "$1" 'mg_levels_5_ksp_max_it: the multigrid has no smoother' "${wall[@]}" -mg_levels_5_ksp_max_it 7
  grep '^  energy' out
}

options_log_of_a_failure() {
  fails_once poisson "$1" 'did not converge' -source 1 -bc_dirichlet boundary -pc_type none -ksp_max_it 2 -log_view
  grep '^KSPSolve ' out
}

options_shared_files() {
  cp "$data"/yaml/poisson/wall.{yaml,msh} .
  ln wall.msh mesh.vtu
  fails_once poisson "$1" "output: this would replace 'wall.msh'" -options_file wall.yaml -output mesh.vtu
  fails_once poisson "$1" "log_view: this would replace 'wall.msh'" -options_file wall.yaml -log_view :wall.msh
  cmp wall.msh "$data/yaml/poisson/wall.msh"
  local plasma=(-options_file "$data/yaml/pic/oscillation.yaml")
  echo 'a checkpoint' >state.h5
  fails_once pic "$1" 'history_csv: this would replace .*-restart' "${plasma[@]}" -restart state.h5 -history_csv ./state.h5
  fails_once pic "$1" 'output: a file of this series' "${plasma[@]}" -output p.vtu -report p.vtu.series
  [ "$(cat state.h5)" = 'a checkpoint' ]
}

options_full_disk() {
  ln -s /dev/full full.vtu
  fails_once poisson "$1" 'cannot write full.vtu' -options_file "$data/yaml/poisson/wall.yaml" -output full.vtu -report r.json
  grep '^  energy  *145.45' out
  grep '"energy": 145.45' r.json
  fails_once elasticity "$1" 'cannot write full.vtu' -dm_plex_dim 2 -E 1 -nu 0 -bc_clamp 4 -bc_traction 2 \
    -bc_traction_2 0.002,0 -output full.vtu -report r.json
  grep -E '^  strain_energy  *2e-06' out
  grep '"error": "cannot write' r.json
}

# Each value in an app's summary can be checked, and a check of any other is refused before the first step.
options_every_value() {
  local options checks
  case $1 in
    poisson) options=(-dm_plex_dim 1 -bc_dirichlet 1 -bc_neumann 2 -bc_neumann_2 1 -exact x) ;;
    elasticity) options=(-dm_plex_dim 2 -E 1 -nu 0 -bc_clamp 4 -forcing_vec "1e-3,0" -probe a -probe_a "1,1") ;;
    pic) options=(-options_file "$data/yaml/pic/oscillation.yaml") ;;
  esac
  app "$1" 1 "${options[@]}" >out
  mapfile -t checks < <(awk '/^  [a-z]/ && $2 ~ /^\[*-?[0-9]/ {
    gsub(/\./, "_", $1); print "-expect_max_" $1 ($2 ~ /^\[\[/ ? "_0_0" : $2 ~ /^\[/ ? "_0" : "") "\n1e30" }' out)
  [ "${#checks[@]}" -ge 18 ]
  app "$1" 1 "${options[@]}" "${checks[@]}"
  fails_once "$1" 1 "expect_volumes: the report has no value" "${options[@]}" -expect_volumes 1
  ! grep seconds out
}
