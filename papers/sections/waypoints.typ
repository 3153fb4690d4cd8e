#import "../lookup.typ": *

= A second case: when does residual RL help? <waypoints>

A network that predicts a car's waypoints is cloned from demonstrations and frozen. PPO then learns a bounded correction in closed loop, from the same inputs. We ask what that gains as the test moves away from the demonstrations (@gain).

#let pair(a, b, column, digits: 3) = cell("waypoints_paired", column, digits: digits, a: a, b: b)
#let change(a, b) = [#pair(a, b, "difference") m (#pair(a, b, "low") to #pair(a, b, "high"))]
#let route(kind, column, ..look) = cell("waypoints_leak", column, route: kind + " route", ..look)
*On recordings* of platoons from OpenACC @openacc, each of six files is held out in turn, with 5 seeds and 1,000 episodes, and settings from a search that never read it. A simulated car takes over from a recorded driver for 10 s, against slope and wind. ADE is its mean distance from that
driver, and the reward is a shaped form of the same, less jerk and faults. The base learned from examples that were pushed off their recordings, and has an ADE of #cell("waypoints_closed_loop", "ADE (m)", method: "base") m.
#finding("residual-gain")[RL changes that by #change("+ RL", "base"), or #pair("+ RL", "base", "change (%)", digits: 1)%, which is a null result with a tight interval.] DAgger changes it by #change("+ DAgger", "base").
#finding("observer-wins")[*A disturbance observer in the tracker, which learns nothing, does better than RL*. With sensors that have no noise, its change is #change("+ observer", "base").] At double the disturbance both heads help, and the observer still helps most. Little more can be had: with no disturbance at all, the base still has
#cell("waypoints_baselines", "closed-loop ADE", digits: 2, planner: "base, with no disturbance") m, which is the error of predicting the driver.

The route is a map from other drives, #route("map", "distance from the driver (m)", digits: 2) m from the driver on average, where the driver's own smoothed path would be #route("own", "distance from the driver (m)", digits: 2) m.
One course was driven only once, so its map comes from the platoon's other cars. Where both kinds exist, that kind changes ADE by #route("cars", "ADE less the map's (m)") m.

#plot("shift_gain")[Each method's gain over the frozen model, against how far the test is from the demonstrations, with 95% intervals over seeds and tracks or routes. On the left, all heads were trained at the usual disturbance. On the right, all training is in Town01, and the last three points are over both towns.] <gain>

#let gained(scenario, method) = cell("shift_gains", "difference", digits: 0, scenario: scenario, method: method)
#let lead(b, column) = cell("shift_tests", column, scenario: "slowest", b: b)
*In town,* we clone the rule-based driver among 20 cars, with DAgger. It then meets 100 cars, in a car whose brake and steering lag by up to 0.8 s, with no shield. Each method has 5 seeds of 600,000 steps. The reward is the driving score to first order: the points of the metres
driven in lane, less 30 for a red light and 40 for a crash.
In the demonstrator's own car and traffic, RL gains #gained("shown, Town01", "residual RL") points in Town01. It gains #gained("shown, Town02", "residual RL") in Town02, where the clone runs red lights, and both intervals include zero. In dense traffic it gains #gained("dense", "residual RL"), with a wide interval.
#finding("shift-gain", "dagger-cannot")[*In the slowest car it adds #claimed("shift-gain", digits: 0) points, which more imitation does not* (@shift): DAgger's teacher fails in that car too.]
#finding("shift-sumo")[In SUMO it adds #claimed("shift-sumo", digits: 0).]

*We see no advantage in freezing.* The residual's score less that of fine-tuning the whole clone is #lead("fine-tuning", "difference") (#lead("fine-tuning", "low") to #lead("fine-tuning", "high")).
Nor is a network needed. Retuning the demonstrator's settings on the same reward gains #gained("slowest", "retuned rules") points, at a much lower speed, and a tracker that knows the lag gains #gained("slowest", "tracker knows the lag") with no training.
In an informal trial, a speed cap and a brake at standstill gave the frozen clone most of RL's gain, so we do not claim that RL learns much more than to slow down. We chose the lags to make the clone fail, so the order of the methods is the finding, and the size of the gain is not.

#results("shift_results", (
  ("method", "method", none), ("score, Town01", "Town01", 1), ("score, Town02", "Town02", 1), ("completion (%)", "done (%)", 0),
  ("collisions", "collisions", 2), ("red_lights", "red lights", 2), ("off_road", "off road", 2), ("speed_kmh", "km/h", 1), ("ADE (m)", "ADE (m)", 1), ("FDE (m)", "FDE (m)", 1),
), keep: row => row.scenario == "slowest")[The slowest car on the Leaderboard's routes: driving scores, and offences for each route. ADE and FDE are the mean and the final distance from the demonstrator in its own car, over 20 s.] <shift>
