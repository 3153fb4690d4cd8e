#import "../lookup.typ": *

#let bench(method, column) = cell("benchmark_results", column, digits: 2, method: method)
#finding("benchmark-no-cost", "benchmark-return", "benchmark-control")[*On a public benchmark,* Safety-Gymnasium's PointGoal1 @safetygymnasium, PPO behind the backup check earns #bench("ours, behind the filter", "return") with no cost, in training or in test. That interval is over seeds alone, and widens if the 30 shared episodes count too.
  Without the filter it earns #bench("ours, with no filter", "return") at a cost of #bench("ours, with no filter", "cost"). The published PPO-Lagrangian earns #bench("PPO-Lagrangian, published", "return") at #bench("PPO-Lagrangian, published", "cost") @omnisafe.
  This does not rank the algorithms. Our filter knows the hazards' positions, the robot's pose and a model of its motion, in which the policy also pre-trains. The published methods know only their sensors.]
