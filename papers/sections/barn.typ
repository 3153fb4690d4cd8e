#import "../lookup.typ": *

= A navigator that never crashes <navigator>

In BARN @barn, a Jackal of 0.51 by 0.43 m must cross 10 m of cylinders, through gaps of 0.75 m. An arrival scores up to 0.5, and a contact nothing. Our policy sees a 270° lidar, the goal's bearing, its own speeds and how far they fall short of its commands.
The filter is the one that our ROS 2 node runs, and knows only what the scans have shown. We train on 150 of the benchmark's worlds, their mirror images and 1,000 generated ones, and test on its usual 50.
A gap follower and a dynamic-window planner see the same features, and are tuned for each seed. Our simulator is not Gazebo, so the scores are not comparable with published ones.

#results("barn_results", (
  ("method", "method", none), ("score", "score", 3), ("arrived (%)", "arrived (%)", 1), ("crashed (%)", "crashed (%)", 1),
  ("crashes in training", "crashes in training", 0), ("training (CPU s)", "training (CPU s)", 0),
))[BARN's test worlds, on five seeds. The intervals in brackets cover seeds and worlds.] <barn-table>

#let mujoco(method, column) = cell("barn_probes", column, probe: "mujoco", method: method)
#finding("barn-no-contact")[*Behind the filter, PPO learns the task without one crash,* and scores #cell("barn_results", "score", method: "PPO + filter") (@barn-table).]
Its lead over the filtered gap follower is #cell("barn_leads", "lead", method: "Gap follower + filter"), over the filtered dynamic window #cell("barn_leads", "lead", method: "Dynamic window + filter"),
and over PPO with no filter #cell("barn_leads", "lead", method: "PPO"). Where it fails, it has stopped in a tight spot and does not find its way out.
#finding("barn-mujoco")[The same policy then drove a MuJoCo robot with lagging motors and slipping tyres, behind bounds that were fitted to half a minute of driving. It touched nothing, and arrived in #mujoco("PPO + filter", "arrived (%)")% of the worlds, though so slowly that it scored #cell("barn_probes", "score", probe: "mujoco", method: "PPO + filter").
  With no filter, PPO crashed in #mujoco("PPO", "crashed (%)")%.]

#plot("barn_drives", width: 80%)[The filtered policy in six generated worlds that it has not seen. Its body is drawn every half second.]
