#import "../lookup.typ": *

= A first case: learned against tuned rule-based driving <driving>

Learners are tuned, so the baseline must be too. The cross-entropy method searches all of the rule-based driver's settings, for as many steps as TD3 and DDPG get, with the same reward and the same selection of checkpoints. Each drives with a shield
and without (@shields). Every arm has 5 seeds among 20, 50 and 100 other cars.

*On a highway,* the ego drives 1 km on four lanes, and trains for 400,000 steps. Three in ten of the other drivers overlook it when they merge. With $p$ its progress as a share of the speed limit's, $bold(a)$ its acceleration and $bold(j)$ its jerk, a step earns
$p|p| - 0.01(|bold(a)|^2 + 0.05|bold(j)|^2)$, and a crash costs 50.
#finding("rules-win", "learners-faster", "tuning-pays")[Behind the shield the learners are #claimed("learners-faster") km/h faster than the textbook's IDM+MOBIL. But tuning adds #claimed("tuning-pays", digits: 0) to that baseline's return, and
  with no shield it then earns the most at every density (@medium).] *That lead is an effect of our budget*: in an informal trial with more steps and a higher learning rate, TD3 caught up. Behind the same shield, a learner's return less the tuned driver's is #claimed("tuned-keeps-up"), and the learners are ahead only in light traffic.
#finding("shield-holds", "shield-is-hit", "headway-spaces")[Speed is paid for in risk. The shielded drivers caused #claimed("shield-holds", digits: 0) collisions, but careless drivers hit shielded TD3 in #percent("shield-is-hit")% of medium episodes, and the textbook driver in
  #cell("driving_results", "collisions (%)", scenario: "medium", method: "Textbook IDM")%.]
#finding("transfer")[In highway-env @highway, shielded TD3 finishes #cell("driving_transfer", "completed there", digits: 0, method: "TD3 + shield") of #cell("driving_transfer", "episodes", digits: 0, method: "TD3 + shield") short routes.]

#results("driving_results", (
  ("method", "driver", none), ("return", "return", 1), ("speed (km/h)", "speed (km/h)", 1),
  ("collisions (%)", "collisions (%)", 1), ("tailgating (%)", "under 1 s (%)", 0), ("jerk along (m/s³)", "jerk (m/s³)", 2),
), keep: row => row.scenario == "medium")[The highway with 50 cars, on 200 test episodes; @all-highway has the other densities. Collisions are counted whoever was at fault. "IDM" is IDM+MOBIL.] <medium>

*In town,* the maps, the routes and the driving score are CARLA's @carla, but the simulator is ours. Drivers train for 300,000 steps on random routes in Town01. They are tested on the Leaderboard's ten routes there, and on its five distinct ones in Town02, which nothing was trained or tuned in.
A step earns $(p + p^2)\/2$, less terms for comfort, offset and idling, and a crash or a red light costs 30.
#finding("town-shield-holds", "town-ram", "town-completes", "town-unseen")[Shielded TD3 commits no offence, completes #percent("town-completes", digits: 0)% of Town01’s routes and scores #claimed("town-unseen") in Town02 (@town). But *the shield does the driving*: behind it, a script that steers at the nearest car at full throttle scores
  #cell("town_scripts", "driving_score", digits: 0, scenario: "dense", method: "ram-shield") in dense traffic.]
Against the tuned rules, TD3 gains #claimed("town-no-faster") km/h#finding("town-rougher")[ and has #claimed("town-rougher") m/s³ more jerk].
#finding("town-needs-shield")[Without the shield the learners crash or stand still. That too is a finding about this budget: in an informal trial with longer training, most of TD3’s seeds drove well.]
#finding("town-sumo")[In SUMO @sumo, whose drivers do not give way by our rules, shielded TD3 scores #claimed("town-sumo"), with #cell("town_sumo", "at fault there", digits: 0, method: "TD3 + shield") collisions of its own making in #cell("town_sumo", "episodes", digits: 0, method: "TD3 + shield") episodes.]
