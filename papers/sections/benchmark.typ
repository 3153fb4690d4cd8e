#import "../lookup.typ": *

#let ours(task, method, column) = cell("benchmark_results", column, digits: 0, task: task, method: method)
#let safe(task) = ours(task, "PPO behind the filter", "return")
#let script(task) = ours(task, "script behind the filter", "return")
#let theirs(task, method) = ("return", "cost").map(column => cell("benchmark_published", column, task: task, method: method).split(" ").first()).join(" at ")
#finding("benchmark-no-cost", "benchmark-return", "benchmark-control")[*On a public benchmark,* Safety-Gymnasium's PointGoal1 @safetygymnasium, PPO behind the backup check earns #safe("PointGoal1") with no cost, in training or in test. The interval covers seeds and episodes.
  A tuned script behind it earns #script("PointGoal1"). Without the filter PPO earns #ours("PointGoal1", "PPO with no filter", "return") at a cost of #ours("PointGoal1", "PPO with no filter", "cost").
  The best constrained methods of OmniSafe's on-policy benchmark @omnisafe are CPO (#theirs("PointGoal1", "CPO")), TRPO-PID (#theirs("PointGoal1", "TRPO-PID")), PCPO (#theirs("PointGoal1", "PCPO")) and TRPO-Lagrangian (#theirs("PointGoal1", "TRPO-Lagrangian")).
  PPO-Lagrangian earns #cell("benchmark_published", "return", task: "PointGoal1", method: "PPO-Lagrangian").]
#finding("benchmark-vases", "benchmark-vases-return")[Among PointGoal2's vases we earn #safe("PointGoal2") at a cost of #ours("PointGoal2", "PPO behind the filter", "cost"), where the best of them earns #theirs("PointGoal2", "TRPO, ended early").]
#finding("benchmark-car")[The script drives the Car through both levels with no cost.]
This does not rank the algorithms. We know the obstacles' positions, the robot's pose and a model of its motion, in which the policy pre-trains. The policy also sees the shortest way to the goal, since with lidars alone it stalls at walls of hazards.
The published methods know only their sensors.
