#import "lookup.typ": *

#let title = "Four Questions in Safe Reinforcement Learning, Studied on Two Cores"
#set document(title: title, author: "The saferl developers")
#set page(paper: "a4", margin: (x: 2cm, y: 2.2cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt)
#set par(justify: true)
#set heading(numbering: "1.1")
#set math.equation(numbering: "(1)")
#show heading: set text(11pt)
#show figure.caption: set text(9pt)
#show figure.where(kind: table): set figure.caption(position: top)
#show table: set par(justify: false)
#show figure.where(kind: table): set block(above: 1.3em, below: 1.3em)

#let percent = claimed.with(scale: 100)

#align(center)[#text(13.5pt, strong(title)) \ #v(2pt) The saferl developers]

#let open = claims.values().filter(claim => claim.status != "reproduced").len()
#if open > 0 {
  block(stroke: 0.7pt, inset: 6pt, width: 100%, text(9pt)[
    These runs do not establish #open of the #claims.len() claims in @ledger, and the text draws no conclusion from those.
    The sizes named in the text are those of the full studies.
  ])
}

#pad(x: 1.2cm, text(9.5pt)[
  *Abstract.* We ask four questions about reinforcement learning (RL) under a safety guarantee,
  in simulators fast enough to give most answers five or ten seeds on two CPU cores.
  #finding("no-contact", "penalties-touch", "benchmark-no-cost", "benchmark-return")[Behind a proved guard, three control-barrier
    methods learn pursuit with no contact, on a robot with inertia, delay and pose error too, which tuned penalties do not.
    On Safety-Gymnasium's PointGoal1, a filter that knows the hazards earns #claimed("benchmark-return") at no cost.]
  #finding("chase-nash", "chase-turns")[Self-play comes near a Nash equilibrium if both sides learn at once and stay random. On a chase that we solve
    exactly, simultaneous self-play leaves #percent("chase-nash", digits: 0)% of the game's value to a best response, and
    alternating self-play (AMS-DRL) #percent("chase-turns", group: "ams-drl", digits: 0)%.]
  #finding("attack-sees-through")[In a partially observed arena, one learned attack gains #claimed("attack-sees-through", digits: 2) in capture rate against
    deterministic players, and a mean of #claimed("arena-near", digits: 2) against sampling ones.]
  #finding("shield-holds", "town-shield-holds", "tuning-pays")[Behind a shield, TD3 and DDPG cause no collision in our simulator, on a highway or on CARLA's maps. But a rule-based
    driver that is tuned with the same effort earns the most in both.]
  #finding("residual-gain")[Nor do we establish that residual RL improves a well-trained waypoint model.]
  Every result below is computed from stored runs, and one command checks each claim against them.
])

= The questions

+ Which control-barrier method learns best with no contact at all: a quadratic-program (QP) filter,
  CBF-Beta @suttle or BarrierNet @barriernet?
+ Does pursuit-evasion self-play by AMS-DRL @amsdrl reach a Nash equilibrium, and what does safety
  cost there?
+ Do TD3 @td3 and DDPG @ddpg drive better than IDM+MOBIL @mobil, in light to dense traffic, on a highway and in CARLA's towns @carla?
+ Does residual RL @residual improve a frozen waypoint model?

All four share one trainer, one evaluator and one run format. The learners are
Stable-Baselines3's PPO @ppo, TD3 and DDPG @sb3 with small networks and quicker updates that are tested against its own, in compiled worlds that step
hundreds of episodes at once. Training, selection and test episodes come from disjoint random
streams, and every method meets the same test episodes. The unit of evidence is the training run:
"±" is a 95% Student interval over seeds, and comparisons are Welch's or paired $t$ tests, with
Holm's correction over each table. No seed was dropped.

= A guarantee that holds between samples

A unicycle at $p$ with unit heading $e$ holds a command $u = (v, omega)$ for $Delta t$, with
$0 <= v <= v_max$ and $|omega| <= omega_max$. For each convex hazard, let $c(p)$ be the body's
clearance and $n = nabla c$. The filter executes the command nearest to the wanted one that meets
two constraints for each hazard. The _steering constraint_ is the usual barrier condition at a point $q = p + d e$
ahead of the robot, with $h = c(q) - d$ and $n$ taken at $q$:
$ n dot (v e + d omega e_perp) >= - gamma / (Delta t) max(h, 0), quad 0 < gamma <= 1. $
It holds only to first order, and its errors add up. So a _guard constraint_ bounds the body's own motion.
Within a step the heading stays within $delta = omega_max Delta t$ of $e$, so $n dot e$ is at least
$m = cos(min(pi, angle(n, e) + delta))$. With $epsilon = 10^(-9)$ m for rounding, the constraint is
$ m v Delta t >= - max(c - epsilon, 0). $ <guard>

*Theorem.* The constraints always allow a command. If every executed command meets @guard, a robot that
starts clear stays clear at all times, and one that starts in contact goes no deeper.

_Proof._ No right-hand side is above zero, so $u = (0, 0)$ meets every constraint. For $t in [0, Delta t]$,
$n dot (p(t) - p) = v integral_0^t n dot e(s) dif s >= m v t$, and a convex $c$ lies above its
tangent, so $c(p(t)) >= c + m v t$. If $m >= 0$, that is at least $c$. If not, it is least at
$t = Delta t$, where @guard bounds it by $c - max(c - epsilon, 0)$. Either way
$c(p(t)) >= min(c, epsilon)$, and induction over the steps ends the proof. #h(1fr) $square$

Two filtered robots each keep a guard constraint on half of the gap between them. The proof does not use
the steering constraints, so $gamma$ may be learned. It does need hazards that stand still, the true pose
and no delay. Contacts are counted by separate code, along the whole arc of each step.

*Real robots.* For a robot with inertia, the guard is a _stopping check_. A command is accepted only if
the commands under way, that command and then a full stop all stay clear, along a path that is widened
by the position error and by the heading error times the distance travelled. Otherwise the filter tries
gentler commands, and at worst goes on with the stop that it checked last. By induction a checked
action always exists, if the model of the robot is right and its brake does not depend on its pose.
Second-order barrier constraints do the steering. The library's notebook on stopping has the full proof.

= Which barrier method learns best?

A pursuer must come within 0.5 m of an evader in 30 s. It earns the metres that it gains, and 5 for the
capture. The _standard_ game has a random evader and 2 discs in 20 × 20 m. The _cluttered_ game has an
equally fast evader that flees among 14 discs in 10 × 10 m. The _realistic_ game is the cluttered one for a
differential drive with inertia, 100 ms of delay and 2 cm of pose error. The QP filter corrects a Gaussian
policy's action. CBF-Beta samples only from the safe set. BarrierNet has the QP as its last layer, and
learns each constraint's gain. The guard checks the result of each. Plain PPO, PPO with a fixed penalty and
PPO-Lagrangian have no protection. All six share one recovery from stalls, and have 10 seeds of a million
steps. Each one's learning rate and its gain, penalty or cost limit were searched until no neighbouring
setting was better.

#results("safety_capture", (
  ("scenario", "game", none), ("method", "method", none), ("capture (%)", "capture (%)", 1),
  ("worst seed (%)", "worst seed (%)", 1), ("time to capture (s)", "time to capture (s)", 1),
  ("training (CPU s)", "training (CPU s)", 0),
), keep: row => row.scenario != "standard")[Capture on 300 test episodes. The standard game is too easy to part the methods.] <capture>

#let contacts(method) = cell("safety_contacts", "contacts in training", scenario: "cluttered", method: method)
#let advice(column, scenario) = cell("safety_advice", column, scenario: scenario)
#finding("no-contact", "guard-is-rare", "penalties-touch")[*The barrier methods never touch, and penalties do.* The former had
  #claimed("no-contact", digits: 0) contacts in training and test, in all three games, and the guard acted on
  #percent("guard-is-rare", digits: 2)% of their steps. In clutter, PPO had #contacts("PPO") contacts in training,
  the penalty #contacts("PPO + penalty") and PPO-Lagrangian #contacts("PPO-Lagrangian") (@curves).]
We rule out a barrier method if a corrected test finds it worse than another, and of the rest recommend the quickest
to train (@capture). We call a tie only if an equivalence test shows it, within 5 points and 1.5 s.
#let hard(column) = ("cluttered", "realistic").map(advice.with(column)).dedup().join(" and ")
In the two hard games the methods ruled out are #hard("ruled out"), the ties shown are #hard("shown to tie"), and the
recommendation is the #hard("method").

#plot("safety_curves")[Reward and contacts during training: means over seeds, with 95% bands.] <curves>

#let effect(part, given) = cell("parts_effects", "effect", digits: 0, part: part, given: given)
#let touches(parts) = num(values("parts_factorial", "contacts in training", parts: parts).map(int).sum(default: 0), digits: 0)
#finding("guard-suffices", "barriers-suffice")[*What each part is worth.* A factorial switches the guard, each
  method's own barrier and the recovery on and off (@factorial). The guard alone allows no contact. With their barriers alone, as
  published, the methods had #touches("barrier") contacts in training, though nothing proves that. With the recovery too they had
  #touches("barrier + recovery"), which the guard removes. For the QP filter, CBF-Beta and BarrierNet, the recovery changes the capture
  rate by #effect("recovery", "with the barrier") points beside the barrier, and by #effect("recovery", "without the barrier") without it.
  Without the recovery, the barrier changes it by #effect("barrier", "without the recovery").]

#let long(scenario, method) = cell("parts_long", "capture (%)", scenario: scenario, method: method, ..("steps (millions)": "3"))
*The lead in captures does not last.* After three million steps, PPO with the penalty captures in #long("cluttered", "PPO + penalty")% of cluttered
episodes and the filter in #long("cluttered", "QP filter")%. In the realistic game they reach #long("realistic", "PPO + penalty")% and
#long("realistic", "QP filter")%. The penalised policies still touch.

#plot("parts_factorial_runs")[The factorial, in clutter. A row is named for the parts that are on, and each dot is a run.] <factorial>

#let paying(column) = cell("parts_corrections", column, price: "0.1")
#finding("safety-not-learned")[*The network does not learn safety for nothing.* With its protection removed, a
  policy touches something in #percent("safety-not-learned", digits: 0)% of cluttered episodes. One that paid 0.1 for each unit of
  correction does so in #paying("with a contact, unprotected (%)")%, but it captures in only #paying("capture (%)")% behind its filter.]

#let share(robot) = cell("parts_dynamics", "share of the ideal robot's captures (%)", digits: 0, robot: robot)
#finding("realistic-costs", "slower-evader")[*A realistic robot captures less.* Behind the filter it
  makes #share("realistic")% of the ideal one's captures, which misses our aim of 90%. Inertia alone leaves
  #share("inertia")%, since the evader is as fast and has none. Against an evader that is 30% slower, the share is
  #share("realistic, slower evader")%.]

== A public benchmark

#results("benchmark_results", (
  ("method", "method", none), ("return", "return", 2), ("cost", "cost", 2),
))[Safety-Gymnasium's SafetyPointGoal1-v0 @safetygymnasium. The published figures are OmniSafe's @omnisafe.] <benchmark>

#finding("benchmark-no-cost", "benchmark-return", "benchmark-control")[*Behind the stopping check, PPO has no cost at
  all* (@benchmark), in training or in 30 test episodes for each of 5 seeds. It earns more than the published
  PPO-Lagrangian, and misses our aim of 22. This is no contest between algorithms. Our filter knows the hazards' positions, the
  robot's pose and a model of its motion, whose error over a stop was at most
  #cell("benchmark_facts", "the model's greatest error (mm)") mm. The policy pre-trains in that model, decides on every fourth step and
  pays for corrections. The published methods know only their sensors.]

= Does self-play reach an equilibrium?

AMS-DRL starts the evader on a navigation task, and then trains each side in turn against the
other's latest, frozen policy. It stops when the two success rates are within $eta = 0.1$. That
makes the match even, which is not the same as an equilibrium. We measure instead what the sides
would gain by changing to their best responses @psro,
$ "NashConv"(P, E) = max_(P') "payoff"(P', E) - min_(E') "payoff"(P, E'). $
PSRO @psro takes turns too, against the hardest mixture of all earlier players in the matrix game between them.
In _simultaneous_ self-play both sides learn from the same games, with an entropy bonus that damps their cycles, as in
magnetic mirror descent @sokota. All three have the same players, which choose among a few commands and go on sampling
after training, and the same critic, which sees the true state. None picks a checkpoint.

== A chase whose solution is known

On an open plane, a pursuer (1 m/s, 1 rad/s) chases a nimbler evader (0.5 m/s, 2.84 rad/s), and the
payoff is the time to capture. The state has three dimensions, so value iteration solves the game.
#finding("solver-is-exact")[It gives the closed-form tail chase #claimed("solver-is-exact", digits: 3) s.]
The mean value is #cell("chase_grids", "played out (s)", digits: 2) s on a coarse, the usual and a
fine grid. The same solver gives the best response to any frozen policy, averaged over its commands. Against PSRO's mixture, the
response is told which member it faces. Each method has 4 million steps, and its learning rate and entropy bonus were searched
until no neighbouring setting was better.

#results("chase_results", (
  ("method", "method", none), ("help", "help", none), ("seeds", "seeds", 0), ("median gap (%)", "median gap (%)", 1),
  ("median NashConv (%)", "median NashConv (%)", 1), ("mean NashConv (%)", "mean (%)", 1),
  ("worst seed (%)", "worst seed (%)", 1),
))[The solved chase, in shares of its value. The gap is the loss against the optimal players.] <chase>

#finding("chase-nash")[*Simultaneous self-play comes near the equilibrium with no help from the solver*
  (@chase, @chase-methods), though our aim was a median of 10% at most.]
#finding("chase-turns-lose")[Taking turns leaves more.] We had predicted medians of at most 35% for those two methods, which PSRO misses.
#finding("oracle-closes-the-gap")[*Help from the solver closes that gap.* With half of their training against its responses, AMS-DRL and PSRO have medians of
  #percent("oracle-closes-the-gap", group: "ams-drl")% and #percent("oracle-closes-the-gap", group: "population")%. So a comparison in which one method has such help says nothing about the methods.]
The optimal players expect a perfect opponent, so the gap understates a weakness that a best response finds (@values).
AMS-DRL's rule would have stopped #cell("chase_stops", "would have stopped", digits: 0) of its #cell("chase_stops", "runs", digits: 0) runs.
It could not stop at this game's equilibrium, where the pursuer always captures.

#plot("chase_methods")[Left: each run's exact NashConv on the chase, with medians; hollow dots had the solver's help. Right: the share of it that the arena's attack finds; the aim is dotted.] <chase-methods>

#plot("chase_values")[The chase's value, and one start played four ways: by the optimal
  players, and by each method's median pursuer against its best response.] <values>

== The arena

Both robots are filtered, among 3 discs in 10 × 10 m. Each has a 120° view that discs block, a
36-beam lidar and its last sighting of the other. The evader is a fifth faster, and the payoff is
capture within 30 s. There is no solver here, so NashConv is a lower bound from an attack. It screens the scripts and every run's players, and
trains a sampling response for 12 million steps from each side's two best, and shorter ones from the target and from scratch. The best is picked on
selection episodes and scored on 2,000 others. On the chase, with #cell("chase_calibration", "attack (million steps)", digits: 0) million steps from each start,
it finds #cell("chase_calibration", "found (%)", digits: 0)% of one run's true figure.

#results("equilibrium_arena", (
  ("method", "method", none), ("seeds", "seeds", 0), ("training (million steps)", "training (M)", 0),
  ("attack (million steps)", "attack (M)", 0), ("capture (%)", "capture (%)", 1),
  ("pursuer deviates (%)", "pursuer replies", 1),
  ("evader deviates (%)", "evader replies", 1), ("NashConv", "NashConv ≥", 3), ("worst seed", "worst", 2),
))[The arena: millions of steps, and capture rates as played and when one side replies. Only rows with the same attack can be compared. The short one finds less, and least without filters, since its best starts were trained behind them.] <arena>

#finding("attack-sees-through")[*The attack sees through deterministic players*, and finds #claimed("attack-sees-through", digits: 2) against one such run of PSRO.
  Against long simultaneous self-play it finds a mean of #claimed("arena-near", digits: 2) (@arena, @attack).]
Our bound for that mean was 0.30, and our aim 0.15. The seeds differ widely, so its interval reaches #num(claims.at("arena-near").estimates.values().map(e => e.last()).at(0, default: none), digits: 2). The last quarter of the
attack still added #cell("equilibrium_picked", "gain in the last stretch", method: "Simultaneous, long"), so a longer one would find more.
#finding("arena-turns-lose")[At equal steps, taking turns leaves more than learning at once.]
#finding("arena-no-contact")[The filtered robots had #claimed("arena-no-contact", digits: 0) contacts.]
#let price(column) = cell("equilibrium_price", column, digits: 0, ..("capture rate (%)": "the price"))
The game's value lies between a profile's two deviations. So the price of the filters, in points of capture rate, is only
known to lie from #price("at least") to #price("at most"), and a stronger attack could only widen that.

#plot("equilibrium_attack")[Left: NashConv against the attack's budget; bands span the seeds. Right: every filtered run's pursuer against the attacked runs' evaders.] <attack>

= Do TD3 and DDPG drive better than IDM+MOBIL?

Learners are tuned, so the baseline must be too. The cross-entropy method searches all of the rule-based driver's settings, for as many steps as a learner gets, with the
same reward, shield and selection of checkpoints. Every arm has 5 seeds at each of three densities: 20, 50 and 100 other cars.

== On a highway

The ego drives 1 km on four lanes. Three in ten of the other drivers are careless, and overlook it when they merge. The shield keeps a way to straighten out and brake open
at every step, and can keep a time headway too. A step earns the square of the speed as a share of the limit, less acceleration and jerk, and a collision costs 50.
Each run has 400,000 steps.

#results("driving_results", (
  ("scenario", "traffic", none), ("method", "driver", none), ("return", "return", 1), ("speed (km/h)", "speed (km/h)", 1),
  ("collisions (%)", "collisions (%)", 1), ("tailgating (%)", "under 1 s (%)", 0), ("jerk along (m/s³)", "jerk (m/s³)", 2),
))[The highway, on 200 test episodes. Collisions are counted whoever was at fault. "IDM" is IDM+MOBIL.] <driving>

#finding("learners-faster", "tuning-pays")[*Tuned IDM+MOBIL with no shield earns the most at every density* (@driving). Behind the shield the learners are
  #claimed("learners-faster") km/h faster than the textbook's settings, but tuning alone adds #claimed("tuning-pays", digits: 0) to the baseline's return.]
Behind the same shield, a learner's return less the tuned driver's is #claimed("tuned-keeps-up"), and the learners are ahead only in light traffic.
#finding("shield-holds", "shield-is-hit", "headway-spaces")[*Speed is paid for in risk* (@front). The shielded drivers caused #claimed("shield-holds", digits: 0) collisions or departures, in training and test. But
  careless drivers hit shielded TD3 in #percent("shield-is-hit")% of medium episodes, and the textbook driver in
  #cell("driving_results", "collisions (%)", scenario: "medium", method: "Textbook IDM")%. A headway of 1 s cuts TD3’s tailgating to #percent("headway-spaces", digits: 0)% of the time.]
#finding("transfer")[Moved unchanged to highway-env @highway, shielded TD3 finishes
  #cell("driving_transfer", "completed there", digits: 0, method: "TD3 + shield") of #cell("driving_transfer", "episodes", digits: 0, method: "TD3 + shield") short routes.]

#plot("driving_front")[Speed against risk and comfort on the highway, as means over seeds. A line raises the shield's headway from 0 to 1 and 1.5 s.] <front>

== In CARLA's towns

The maps, the routes and the driving score are CARLA's, but the simulator is ours: no CARLA server took part. Drivers train for 300,000 steps on random routes in Town01, through
junctions and lights. They are tested on a route of 268 m, on the Leaderboard's ten routes in Town01, and on its six in Town02, which nothing was trained or tuned in. The shield
passes a command only if the car can afterwards brake to a stop within its lane, behind its leader and before any line that it may not cross. That assumes a true model, known
neighbours, and other cars that give way by the rules.

#results("town_results", (
  ("scenario", "traffic", none), ("method", "driver", none), ("score, 268 m route", "268 m", 1), ("score, Town01", "Town01", 1),
  ("score, Town02", "Town02", 1), ("speed (km/h)", "speed (km/h)", 1), ("jerk along (m/s³)", "jerk (m/s³)", 2),
))[Driving scores in town, with intervals over seeds and routes. Speed and jerk are over all routes, with intervals over seeds.] <town>

#finding("town-shield-holds", "town-ram", "town-completes", "town-unseen")[*The shield does the driving* (@town). Behind it there was no at-fault collision, red light or departure, in training or test.
  Shielded TD3 completes #percent("town-completes")% of Town01’s routes and scores #claimed("town-unseen") in Town02. But a script that steers at the nearest car at full throttle scores
  #cell("town_scripts", "driving_score", digits: 0, scenario: "dense", method: "ram-shield") behind the same shield in dense traffic, so the score shows no skill.]
#finding("town-no-faster", "town-rougher")[Against the tuned rule-based driver, TD3 gains #claimed("town-no-faster") km/h and has #claimed("town-rougher") m/s³ more jerk.]
#finding("town-needs-shield")[Without the shield the rule-based driver wins outright. In this small budget the learners crash or stand still, and are still improving.]
#finding("town-sumo")[In SUMO @sumo, with other drivers on the same maps, shielded TD3 scores #claimed("town-sumo"). Their rules of right of way are not ours, and it has
  #cell("town_sumo", "collisions there", digits: 0, method: "TD3 + shield") collision in #cell("town_sumo", "episodes", digits: 0, method: "TD3 + shield") episodes.]
#let preset(column, ..look) = ("reference", "quick").map(name => cell("presets_results", column, method: name, ..look)).join(" and ")
One run with TD3’s published settings and one with ours, each of a million steps, earn #preset("return", digits: 0), in #preset("CPU minutes") CPU minutes. The first is best early on, and then gets worse.

= Does residual RL improve a waypoint model?

A network is cloned from recorded platoons in OpenACC @openacc, with one file held out, and frozen.
PPO then learns a bounded correction to its waypoints, in a closed loop with a simulated car and
disturbances. ADE is the mean distance from the recorded driver over 10 s. The best base (SFT, for supervised fine-tuning) was
trained on windows pushed off their recordings, so that it learns to come back. The _plain_ one was not.

#results("waypoints_closed_loop", (
  ("method", "method", none), ("seeds", "seeds", 0), ("ADE (m)", "ADE (m)", 3),
  ("FDE (m)", "final error (m)", 3), ("success (%)", "success (%)", 1), ("jerk (m/s³)", "jerk (m/s³)", 3),
))[The closed loop, on 300 episodes of the held-out file.] <waypoints>

#let change(a, b, metric) = cell("waypoints_paired", "change (%)", a: a, b: b, metric: metric)
#finding("residual-gain", "residual-jerk", "gain-is-rl")[*Not demonstrably* (@waypoints, @errors). The correction changes ADE by
  #change("SFT + RL delta", "SFT", "ADE (m)")%, and raises jerk by
  #change("SFT + RL delta", "SFT", "jerk (m/s³)")%. A few of the episodes, which all seeds share, supply most
  of that change, and the correction sees the speed and the bends, which the base ignores. A supervised
  correction and PPO from scratch both do worse.
  Little is left to gain: with no disturbance at all, the base still has
  #cell("waypoints_conditions", "ADE, no disturbance", digits: 2, method: "SFT") m.]
#finding("plain-base-gain")[On the plain base the change is
  #change("plain SFT + RL delta", "plain SFT", "ADE (m)")%, which ends
  #change("plain SFT + RL delta", "SFT", "ADE (m)")% from the best base alone. A large gain from residual RL
  can thus be the measure of a weak base.]

#plot("waypoints_errors")[Closed-loop error by seed, over time, and by episode.] <errors>

= Departures from the original methods

- *CBF-Beta* samples from the whole safe polygon, and not from a box within it. *BarrierNet* is
  trained by PPO. Its noise is added after its QP, and each sample is projected onto its learned constraints.
  Except in the factorial, both stand behind our guard and a recovery from stalls.
- *AMS-DRL* was made for drones, with several pursuers and a goal for the evader. Ours has one robot a
  side on a plane, and a zero-sum payoff. We run every phase and report where its rule would have
  stopped. Its players sample, and its critic sees the true state.
- *PSRO* here goes on training one learner for each side, and does not start each response afresh.
- *TD3 and DDPG* run on 500 roads at once, with 64 × 64 networks, five-step targets and few updates for
  each step, by an update of our own that is tested against Stable-Baselines3's. Each run's best checkpoint
  is picked on selection episodes, and all drivers behind a shield pay for its corrections in training. They see their neighbours' states, and no camera.

= Limits

Everything is simulated on a plane, with no tyre slip, and the guarantees are the model's. Budgets are
equal and small, so a slower learner might catch up, and longer self-play might come closer to an
equilibrium. Settings were chosen in few trials, on selection episodes. The arena's come from pilots of
simultaneous self-play alone. All seeds meet the same test
episodes, so intervals cover the luck of training and not that of the episodes, except for the town's scores, whose intervals cover the routes too. The waypoint test is one file from a known course,
and its route is the test driver's own future path, smoothed. The
ledger's bounds for the safety, self-play and driving studies were fixed before their runs, apart from the solver's and one that says so. The others were written afterwards, and say
what a rerun must show again.

= Compute, and the claims

#let total(column) = values("compute", column).map(float).sum()
The #num(total("runs"), digits: 0) runs took #num(total("million steps"), digits: 0) million steps and
#num(total("CPU minutes") / 60) CPU hours of training, one core each, on
#values("compute", "processor").map(names => names.split(", ")).flatten().dedup().join(", ", last: " and ")
processors. That leaves out start-up, testing and pilots. No GPU was used. `make paper` rebuilds this
document, `saferl verify` checks @ledger, and `make reproduce` retrains everything.

#show figure.where(kind: table): set block(breakable: true)
#let digits(name) = {
  let sizes = claims.at(name).estimates.values().map(e => calc.abs(if e.first() == none { 0 } else { e.first() }))
  let size = calc.max(0, ..sizes)
  if size == 0 or size >= 100 { 0 } else if size >= 1 { 2 } else { 3 }
}
#figure(kind: table, caption: [The ledger. A range is over a claim's scenarios and methods.], text(8pt, ruled(
  ("claim", "figure", "tolerance", "seeds", "status"),
  claims.pairs().map(((name, claim)) => (
    claim.says, claimed(name, digits: digits(name)), str(claim.tolerance), str(claim.seeds), claim.status,
  )),
  align: (left, right, right, right, left),
))) <ledger>

#set text(9pt)
#bibliography("references.yml", title: "References")
