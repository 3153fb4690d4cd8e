#import "../lookup.typ": *

= Learning behind the backup check <learning>

A pursuer must come within 0.5 m of an equally fast evader in 30 s, among 14 discs in 10 × 10 m. It earns the metres that it gains, and 5 for the capture. In the _cluttered_ game it is an ideal unicycle. In the _realistic_ game it is a
differential drive with inertia, 100 ms of delay and 2 cm of pose error. The QP filter corrects a Gaussian policy's action, CBF-Beta samples only from the safe set, and BarrierNet learns each constraint's gain. The backup check then tests the result of each.
Plain PPO, PPO with a fixed price on contact, and PPO-Lagrangian have no protection. All six share one recovery from stalls, and have 10 seeds of a million steps. Each one's learning rate and its gain, penalty or cost limit were searched until no neighbouring setting was better.

#results("safety_capture", (
  ("scenario", "game", none), ("method", "method", none), ("capture (%)", "capture (%)", 1),
  ("worst seed (%)", "worst seed (%)", 1), ("time to capture (s)", "time to capture (s)", 1),
  ("training (CPU s)", "training (CPU s)", 0),
), keep: row => row.scenario != "standard")[Capture on 300 test episodes. A third game, with two discs and a random evader, is too easy to part the methods.] <capture>

#let contacts(method) = cell("safety_contacts", "contacts in training, all seeds", scenario: "cluttered", method: method)
#let advice(column) = ("cluttered", "realistic").map(name => cell("safety_advice", column, scenario: name)).dedup().join(" and ")
#finding("no-contact", "guard-is-rare", "penalties-touch")[*The barrier methods never touch, and penalties do.* The former had #claimed("no-contact", digits: 0) contacts in training and test, and the backup check acted on
  #percent("guard-is-rare", digits: 2)% of their steps. In clutter, PPO had #contacts("PPO") steps of contact in training, summed over its seeds, the penalty #contacts("PPO + penalty") and PPO-Lagrangian #contacts("PPO-Lagrangian") (@curves).]
We rule out a barrier method if a corrected test finds it worse than another, and of the rest recommend the quickest to train (@capture). A tie needs an equivalence test, within 5 points and 1.5 s.
In these two games the methods ruled out are #advice("ruled out"), the ties shown are #advice("shown to tie"), and the recommendation is the #advice("method").

#plot("safety_curves", width: 88%)[Reward and contacts during training: means over seeds, with 95% bands.] <curves>

#let effect(part, given) = cell("parts_effects", "effect", digits: 0, part: part, given: given)
#let touches(parts) = num(values("parts_factorial", "contacts in training", parts: parts).map(int).sum(default: 0), digits: 0)
#finding("guard-suffices", "barriers-suffice")[*What each part is worth.* A factorial switches the backup check, each method's own barrier and the recovery on and off (@factorial). The backup check alone allows no contact. With their barriers alone, as
  published, the methods had #touches("barrier") contacts in training, though nothing proves that. With the recovery too they had #touches("barrier + recovery") in all, which the backup check removes. For the QP filter, CBF-Beta and BarrierNet, the barrier adds
  #effect("barrier", "with the recovery") points of capture rate beside the recovery, and #effect("barrier", "without the recovery") without it.]
#let long(scenario, method) = cell("parts_long", "capture (%)", scenario: scenario, method: method, ..("steps (millions)": "3"))

*The lead in captures does not last.* After three million steps, PPO with the penalty captures in #long("cluttered", "PPO + penalty")% of cluttered episodes and the filter in #long("cluttered", "QP filter")%. In the realistic game they reach
#long("realistic", "PPO + penalty")% and #long("realistic", "QP filter")%. The penalised policies still touch. What a filter delivers is safety and a quicker start, and no better policy in the end that we can show.
Nor do we show that this task needs learning: in an informal trial, a short script behind the filter captured as often as the best learners, and more often in the realistic game.

#plot("parts_factorial_runs")[The factorial, in clutter. A row is named for the parts that are on, and each dot is a run.] <factorial>

#let paying(column) = cell("parts_corrections", column, price: "0.1")
#let share(robot) = cell("parts_dynamics", "share of the ideal robot's captures (%)", digits: 0, robot: robot)
#finding("safety-not-learned")[*The network does not learn safety for nothing.* With its protection removed, a policy touches something in #percent("safety-not-learned", digits: 0)% of cluttered episodes. One that paid 0.1 for each unit of
  correction does so in #paying("with a contact, unprotected (%)")%, but it captures in only #paying("capture (%)")% behind its filter.]
#finding("realistic-costs", "slower-evader")[*A realistic robot captures less.* Behind the filter it makes #share("realistic")% of the ideal one's captures. Inertia alone leaves #share("inertia")%, since the evader is as fast and has none.
  Against an evader that is 30% slower, the share is #share("realistic, slower evader")%.]
