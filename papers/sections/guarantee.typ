#import "../lookup.typ": *

= A guarantee for real robots <guarantee>

A barrier constraint keeps an ideal robot safe in continuous time. A real one holds each command for a step $Delta t$, carries it out late, does not know just where it is, and cannot stop at
once. @faults shows such robots. Our filter therefore lets barrier constraints _propose_ a command, and accepts it only after a _backup check_: the commands under way, then this one, then braking
to rest, must all stay clear. Otherwise it tries gentler commands, and at worst goes on with the stop that it checked last. It only takes away: it never makes the robot faster than the command or the brake would.

#plot("guarantee_faults")[Twelve differential drives charge at the nearest solid, with 200 ms of delay and 5 cm of pose error. Crosses mark contacts, and squares the robots that the filter stopped for leaving their declared bounds.] <faults>

*Assumptions.*
(1) The robot moves as its model says, up to declared bounds on how weak its motors are and how they lag, and within a step its centre accelerates by at most $a$.
(2) Its brake brings it to rest and keeps it there. The brake does not look at the pose, and the robot moves alike from every pose.
(3) Each action is carried out $d$ steps after its call, or within a declared range of delays.
(4) The position is off by at most $epsilon$ and the heading by at most $delta$, in any way and anew at each step. The speeds are off by at most a declared error.
(5) Each hazard is reported, as a union of convex pieces, and a piece moves no faster than its declared speed $w$. Or else a lidar can see it, and it is no thinner or faster than declared.
Only a differential drive may have a lag, a speed error or a varying delay, and with a lag or weak motors "at rest" means slower than 1 mm/s.

*The check.* The path strays from the chord between two samples by at most $b = a Delta t^2 \/ 8$, which we add to the body's radius. Let $c(p)$ be that larger body's clearance from a piece, and
$n$ its gradient. Chord $j = 0, 1, dots$ of a plan runs from $q$ to $q + s$. The true chord lies within $e$ of it, where $e$ is $epsilon$ plus $delta$ times the distance travelled, plus what the motors' bounds leave open. It _passes_ the piece if the robot is at rest in that step, or if one of these holds:
$
  "clear:" & quad w = 0 "and" c(q) + min(n dot s, 0) >= e, \
  "out of reach:" & quad w > 0 "and" c(q + s\/2) - norm(s)\/2 >= e + w (j + 1) Delta t, \
  "away:" & quad w = 0 "and" n dot s >= (sigma + delta) norm(s).
$ <passes>
Here $sigma$ bounds the sine of the gradient's error. The last rule lets a robot that is within its own error margin turn and leave.

*Theorem 1.* Suppose that one call finds a plan whose chords all pass. Then, whatever commands follow: (i) every later call has such a plan, unless it reports a hazard that this call did not cover;
(ii) a robot that is clear of a standing piece by $b$ never touches it, between samples either; and (iii) if a moving piece touches the robot, the robot is at rest.

_Proof._ First, a chord that passes keeps (ii) and (iii) during its step. The distance to a convex set is convex, so along a _clear_ chord it is at least $c(q) + min(n dot s, 0)$. It changes no faster than the point moves, so on the true chord it
is at least zero. A chord that is _out of reach_ lies within $norm(s)\/2 + e$ of its planned middle, and the piece has moved by at most $w (j + 1) Delta t$. On a chord that leads _away_, the true gradient and the true chord are at most
a right angle apart, since $sin(arcsin sigma + delta) <= sigma + delta$, so by convexity the clearance does not fall.

Now suppose that a call has kept a plan whose chords pass, and enclose what the robot will truly do if it carries out its queue and then brakes. At the next call, drop the first chord. The others still pass, because they
have one step less to wait, and a piece has moved by at most $w Delta t$. They cover the queue. If some command, followed by a stop, passes from the new estimate, it is returned and its chords replace the old stop. If none does, the
brake is returned. By (2) that is the very action which the kept plan foresaw, however bad the new estimate makes it look. So by induction the robot only drives chords that passed. #h(1fr) $square$

*Motors, bodies and sight.* The same induction carries three extensions, whose lemmas stand with the code. With uncertain motors, the plan carries an interval for each speed. Its chords follow the fastest robot of that set, and a slower one is on an earlier chord. For a polygon,
each side sweeps a parallelogram on each chord, and that is checked in place of the disc, grown by what the side can turn within the step. With a lidar, the swept space must also lie within what a scan, a map or the user has shown to be free. Earlier scans are remembered, and shrink by the declared errors.
Something that moves out of a blind sector is not covered.

*The monitor.* Each state is compared with what the last call allowed for. If it lies outside, a bound is wrong, and the filter brakes and says so. That is no part of the theorem: weak brakes show only once the robot brakes, and a constant offset never does.

Two filtered robots that report each other never touch, since both would have to be at rest when they first did. The barrier constraints, and the recovery that leads a stalled robot round an obstacle, appear nowhere in the proof. They
may be tuned or learned, and a fault in them costs only time. The pursuit game's ideal unicycle needs only one linear constraint in place of the check (@ideal). We call either form the backup check.

#results("guarantee_robot", (
  ("robot", "robot", none), ("steps (millions)", "steps (M)", 1), ("within 25 cm (%)", "within 25 cm (%)", 0), ("contacts", "robots that touch", 0),
  ("least gap (mm)", "least gap (mm)", 2), ("touch if undeclared (%)", "touch if undeclared (%)", 0),
))[The audit. The last column is the control: the same cases, with a filter that is not told of the faults. It stops many of those robots before they touch.] <audit>

*The audit.* A proof can have a gap, and its code a slip. So robots with random limits charge and graze discs, boxes, polygons, grids, lidar points and walkers, with random footprints, delays of up to 8 steps, faulty motors and
misleading estimates. Some see only by a lidar with blind sectors and dropouts. A referee that shares no code with the filter integrates their motion, and looks for contact at ten points in each step.
#finding("ramming", "no-false-alarm", "only-takes-away")[None touches anything (@audit), none is falsely reported to be off its model, and none is made faster.] With no bound declared, #cell("guarantee_controls", "OFF_MODEL", digits: 0, undeclared: "all") of #cell("guarantee_controls", "robots", digits: 0, undeclared: "all") robots are reported, and #cell("guarantee_controls", "contacts", digits: 0, undeclared: "all") touch. This tests the proof and the code. Whether a given robot meets the assumptions is for its owner to measure. The library fits the bounds to a short log of driving, and another audit tests that on a robot with slipping wheels in MuJoCo. We have tried none on hardware.
