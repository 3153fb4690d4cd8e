#import "../lookup.typ": *

= Introduction

A paper on safe RL usually reports that its method violates constraints less often than another, and a paper on self-play that its two
sides have come to an even match. Neither says what a user wants to know. A robot that touches less still touches, and an even match may be
one between two bad players. The experiments that would settle such questions are ablations, tuned baselines, best responses and many seeds,
and they multiply the cost of a study that was costly already.

Our argument is that two things make those experiments affordable. If safety is _proved_, it stops being a score to trade against the return, and
methods can be compared on what is left. If simulation is _cheap_, every dull explanation of a result can have a control of its own. We contribute:

+ *A safety filter with a proof for robots with inertia, delay, measuring errors and limited sight* (@guarantee). It holds between samples and among moving hazards, and we audit its code against a separate simulator.
+ *A comparison of three control-barrier methods* with constrained RL and a tuned script, which separates a barrier from the backup check and the recovery (@learning).
+ *Exploitability measured against ground truth* (@selfplay): a pursuit game with a numerical solution, which ranks three methods of self-play and calibrates the attack that we use where there is no solution.
+ *Two cases in which the answer depends on the control and the budget*: learned against tuned rule-based driving (@driving), and residual RL on a frozen waypoint model (@waypoints).
+ *A ledger of claims that can fail* (@ledger), with the headline comparisons run again on fresh seeds. All #num(total("runs"), digits: 0) runs took #num(total("CPU minutes") / 60) CPU hours of training, and no GPU.

= Related work

*Safety filters.* Control barrier functions keep a system in a safe set by constraining its input in a quadratic program (QP) @ames. With
limited inputs that QP may have no solution, which backup barrier functions avoid by following a fixed backup policy forward @backupcbf. Predictive filters @psf and
model-predictive shielding @mps rest on the same idea, as does gatekeeper @gatekeeper in space that is perceived on the way, and the dynamic window @dwa admits only speeds from which a robot can stop. Hsu, Hu and Fisac put these families in one framework @safetyfilter. Mitsch and others verify _passive_ safety for
ground robots, which is no collision while the robot moves, under sensor and actuator errors too @mitsch. We claim no new principle. Our filter is a backup filter with passive safety, whose proof
covers sampling, delay, weak motors, pose error and limited sight together, for the code that runs, and fast enough to train behind.

*Safe RL.* Constrained RL bounds an expected cost @safetygym, and has standard tasks and implementations @safetygymnasium @omnisafepaper. Provably safe RL instead replaces, projects or masks
actions @krasowski, as a shield does @shielding. CBF-Beta samples from the safe set @suttle, and BarrierNet makes the QP a layer of the network @barriernet. We compare those two with plain projection, on one trainer.

*Self-play.* Pursuit is the classic differential game @isaacs. AMS-DRL trains its sides in turn @amsdrl, and PSRO against a mixture of earlier players @psro. Policies from self-play
can be beaten by a trained adversary @gleave, so a learned best response serves as a measure where the exact one is out of reach @timbers. With exact exploitability, plain policy
gradients have held their own against PSRO and its kin in games of imperfect information @sokota @rudolph. We find the same in a game with continuous states.

*Driving.* The Intelligent Driver Model (IDM) @idm with MOBIL's lane changes @mobil is the usual baseline, and RSS @rss gives safe distances. Rule-based priors are strong in closed loop, where
open-loop error misleads @dauner. A cloned planner drifts, which perturbed examples @chauffeurnet or DAgger @dagger repair by imitation, and a learned residual @residual @johannink by reward.

= How we count evidence

Results in deep RL vary widely between seeds @henderson @precipice. So our unit of evidence is the training run, and no seed is dropped. "±" is a 95% Student interval over
seeds, and families of tests have Holm's correction unless we say otherwise. Where all seeds meet the same few routes or tracks, the interval covers those too, by a pigeonhole bootstrap @owen.
Training, selection and test episodes come from disjoint random streams, and all arms meet the same test episodes. The learners are PPO @ppo, TD3 @td3 and DDPG @ddpg, with
small networks and quick updates of our own, which are tested against Stable-Baselines3's @sb3.

Each of our #claims.len() claims has bounds, and those of #claims.values().filter(claim => claim.fixed == "before").len() were committed after a pilot and before their runs. A claim is _supported_ if
its interval lies within its bounds, and this text prints a conclusion only then.
#let open = claims.values().filter(claim => claim.status != "reproduced").len()
#if open > 0 [These runs leave #open claims open, and for those we give only the estimate.]
Support says that we report our runs faithfully. Whether a _rerun_ reproduces a claim is another question, which @fresh answers.
