// An eighth of a hollow sphere of radii 100 and 200, in curved hexahedra: 12 through the wall, and 3 by 4 by 4 over it.
//   gmsh -3 shell_octant.geo
Point(1) = {0, 0, 0};
// On each sphere: the three axes, the middles of the arcs between them, and the middle of the octant.
x[] = {1, 0, 0, 1, 0, 1, 1};
y[] = {0, 1, 0, 1, 1, 0, 1};
z[] = {0, 0, 1, 0, 1, 1, 1};
For s In {1:2}
  o = 100 * s;
  For i In {0:6}
    r = o / Sqrt(x[i] + y[i] + z[i]);
    Point(o + i) = {r * x[i], r * y[i], r * z[i]};
  EndFor
  For i In {0:2}
    Circle(o + i) = {o + i, 1, o + 3 + i};
    Circle(o + 3 + i) = {o + 3 + i, 1, o + (i + 1) % 3};
    Circle(o + 6 + i) = {o + 3 + i, 1, o + 6};
  EndFor
  For i In {0:2}
    j = (i + 2) % 3;
    Curve Loop(o + i) = {o + i, o + 6 + i, -(o + 6 + j), o + 3 + j};
    Surface(o + i) = {o + i} In Sphere {1};
  EndFor
EndFor
For i In {0:6}
  Line(300 + i) = {100 + i, 200 + i};
EndFor
For i In {0:2}
  Curve Loop(300 + i) = {100 + i, 303 + i, -(200 + i), -(300 + i)};
  Curve Loop(303 + i) = {103 + i, 300 + (i + 1) % 3, -(203 + i), -(303 + i)};
  Curve Loop(306 + i) = {106 + i, 306, -(206 + i), -(303 + i)};
EndFor
For i In {300:308}
  Surface(i) = {i};
EndFor
For i In {0:2}
  j = (i + 2) % 3;
  Surface Loop(1 + i) = {100 + i, 200 + i, 300 + i, 306 + i, 306 + j, 303 + j};
  Volume(1 + i) = {1 + i};
EndFor
Transfinite Curve{100:108, 200:208} = 5;
Transfinite Curve{300:306} = 13;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Mesh.ElementOrder = 2;
Mesh.Binary = 1;

Physical Volume("wall") = {1:3};
Physical Surface("bore") = {100:102};
Physical Surface("symmetry") = {300:305};
