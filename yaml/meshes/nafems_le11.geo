// The section of NAFEMS LE11, with x the radius and y the axis, in 8 by 24 curved quadrilaterals. With -setnumber solid 1,
// it is a quarter of the body instead, with six cells around.
//   gmsh -2 nafems_le11.geo
//   gmsh -3 nafems_le11.geo -setnumber solid 1 -o nafems_le11_solid.msh
DefineConstant[solid = 0];
s = Sqrt(0.5);
Point(1) = {0, 0, 0};
Point(10) = {1, 0, 0};
Point(11) = {s, s, 0};
Point(12) = {s, s + 0.69, 0};
Point(13) = {s, s + 1.09, 0};
Point(20) = {1.4, 0, 0};
Point(21) = {Sqrt(1.4^2 - s^2), s, 0};
Point(22) = {1, s + 0.69, 0};
Point(23) = {1, s + 1.09, 0};
Circle(10) = {10, 1, 11};
Circle(20) = {20, 1, 21};
For i In {1:2}
  Line(10 + i) = {10 + i, 11 + i};
  Line(20 + i) = {20 + i, 21 + i};
EndFor
For i In {0:3}
  Line(30 + i) = {10 + i, 20 + i};
EndFor
For i In {0:2}
  Curve Loop(1 + i) = {30 + i, 20 + i, -(31 + i), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Transfinite Curve{10:12, 20:22, 30:33} = 9;
Transfinite Surface{1:3};
Recombine Surface{1:3};
Mesh.ElementOrder = 2;

If (solid)
  Extrude {{0, 1, 0}, {0, 0, 0}, -Pi / 2} { Surface{1:3}; Layers{6}; Recombine; }
  Mesh.SecondOrderIncomplete = 1;
  Physical Volume("body") = {Volume{:}};
  Physical Surface("base") = {Surface In BoundingBox {-2, -0.01, -2, 2, 0.01, 2}};
  Physical Surface("top") = {Surface In BoundingBox {-2, s + 1.08, -2, 2, s + 1.1, 2}};
  Physical Surface("sides") = {1:3, Surface In BoundingBox {-0.01, -1, -2, 0.01, 2, 2}};
Else
  Physical Surface("body") = {1:3};
  Physical Curve("base") = {30};
  Physical Curve("top") = {33};
EndIf
