// A cylinder of radius 1 and length 2, in six layers of twelve curved hexahedra.
//   gmsh -3 rod.geo
Point(1) = {0, 0, 0};
For i In {0:3}
  Point(10 + i) = {0.55 * Cos(i * Pi / 2), 0.55 * Sin(i * Pi / 2), 0};
  Point(20 + i) = {Cos(i * Pi / 2), Sin(i * Pi / 2), 0};
  Line(30 + i) = {10 + i, 20 + i};
EndFor
For i In {0:3}
  j = (i + 1) % 4;
  Line(10 + i) = {10 + i, 10 + j};
  Circle(20 + i) = {20 + i, 1, 20 + j};
  Curve Loop(1 + i) = {30 + i, 20 + i, -(30 + j), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Curve Loop(5) = {10:13};
Plane Surface(5) = {5};
Transfinite Curve{10:13, 20:23} = 3;
Transfinite Curve{30:33} = 2;
Transfinite Surface{1:5};
Recombine Surface{1:5};
Extrude {0, 0, 2} { Surface{1:5}; Layers{6}; Recombine; }
Mesh.ElementOrder = 2;

Physical Volume("rod") = {Volume{:}};
Physical Surface("base") = {1:5};
Physical Surface("top") = {Surface In BoundingBox {-2, -2, 1.9, 2, 2, 2.1}};
